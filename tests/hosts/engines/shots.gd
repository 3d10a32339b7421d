extends SceneTree
## Takes the shots that mod.rs describes, with a look's compositor effect or its node.

const TONE_MAPPERS = ["linear", "reinhard", "filmic", "aces", "agx"]


## Notes the viewport's buffers, which hold what a look read.
class Spy:
	extends CompositorEffect
	var buffers: RenderSceneBuffersRD

	func _render_callback(_type: int, data: RenderData) -> void:
		buffers = data.get_render_scene_buffers()


func _initialize() -> void:
	_take_all.call_deferred()


func _take_all() -> void:
	var shots: Array = JSON.parse_string(FileAccess.get_file_as_string("shots.json"))
	for index in shots.size():
		await _take(shots[index], "%d." % index)
	quit()


func _take(shot: Dictionary, name: String) -> void:
	var size := Vector2i(shot.size[0], shot.size[1])
	root.size = size
	root.use_hdr_2d = "hdr_2d" in shot.setting
	root.msaa_3d = Viewport.MSAA_4X if "msaa" in shot.setting else Viewport.MSAA_DISABLED
	root.content_scale_mode = Window.CONTENT_SCALE_MODE_CANVAS_ITEMS if "stretched" in shot.setting else Window.CONTENT_SCALE_MODE_DISABLED
	root.content_scale_size = size * 2 if "stretched" in shot.setting else Vector2i.ZERO
	var scene := _flat_scene() if "flat" in shot.setting else _scene(shot.setting)
	root.add_child(scene)
	await _save(name + "plain")

	var spy := Spy.new()
	var look: Object
	if "effect" in shot.setting:
		look = load("res://addons/%s/look_effect.tres" % shot.look).duplicate()
		root.get_camera_3d().compositor = Compositor.new()
		root.get_camera_3d().compositor.compositor_effects = [look, spy]
	else:
		look = load("res://addons/%s/look_layer.gd" % shot.look).new()
		_give_depth_and_guide(look, size, name)
		scene.add_child(look)
	look.strength = 0.0
	await _save(name + "before")

	look.strength = shot.strength
	look.look_scale = shot.scale
	look.depth_scale = shot.depthScale
	look.marks_seed = shot.marksSeed
	look.marks_offset = Vector2(shot.marksOffset[0], shot.marksOffset[1])
	if shot.hasMask:
		look.mask = ImageTexture.create_from_image(Image.create_from_data(16, 8, false, Image.FORMAT_RGBA8, FileAccess.get_file_as_bytes("mask")))
	await _save(name + "after")
	if spy.buffers:
		for part in ["depth", "guide"]:
			_write(name + part, RenderingServer.get_rendering_device().texture_get_data(spy.buffers.get_texture("scumble", part), 0))
	scene.free()


## The node takes these from its user. They have the scene's values at the sky, the centre and the floor.
func _give_depth_and_guide(look: Object, size: Vector2i, name: String) -> void:
	var depth := Image.create_empty(size.x, size.y, false, Image.FORMAT_RF)
	var guide := Image.create_empty(size.x, size.y, false, Image.FORMAT_RGBA8)
	guide.fill(Color.BLACK)
	for row in range(size.y / 2 + 2, size.y):
		depth.fill_rect(Rect2i(0, row, size.x, 1), Color(0.1 * (row - size.y / 2) / size.y, 0, 0))
		guide.fill_rect(Rect2i(0, row, size.x, 1), Color(0.5, 1.0, 0.5))
	var cube := Rect2i(size / 2 - Vector2i(9, 9), Vector2i(18, 18))
	depth.fill_rect(cube, Color(0.1 / 3.5, 0, 0))
	guide.fill_rect(cube, Color(0.5, 0.5, 1.0))
	look.depth = ImageTexture.create_from_image(depth)
	look.guide = ImageTexture.create_from_image(guide)
	_write(name + "depth", depth.get_data())
	_write(name + "guide", guide.get_data())


func _scene(setting: Array) -> Node:
	var scene := Node3D.new()
	var floor_mesh := PlaneMesh.new()
	floor_mesh.size = Vector2(20, 20)
	for thing in [
		[floor_mesh, Color(0.4, 0.6, 0.3), Vector3.ZERO],
		[BoxMesh.new(), Color(0.8, 0.4, 0.3), Vector3.UP],
		[SphereMesh.new(), Color(0.3, 0.4, 0.8), Vector3(-1.4, 0.5, 0.5)],
	]:
		var instance := MeshInstance3D.new()
		instance.mesh = thing[0]
		instance.material_override = StandardMaterial3D.new()
		instance.material_override.albedo_color = thing[1]
		instance.position = thing[2]
		scene.add_child(instance)
	var sun := DirectionalLight3D.new()
	sun.rotation = Vector3(-0.9, 0.5, 0.0)
	scene.add_child(sun)

	var world := WorldEnvironment.new()
	world.environment = Environment.new()
	world.environment.background_mode = Environment.BG_COLOR
	world.environment.background_color = Color(0.6, 0.7, 0.9)
	for word: String in setting.filter(TONE_MAPPERS.has):
		world.environment.tonemap_mode = TONE_MAPPERS.find(word)
		world.environment.tonemap_exposure = 1.3
		world.environment.tonemap_white = 4.0
	scene.add_child(world)

	var camera := Camera3D.new()
	camera.position = Vector3(0, 1, 4)
	camera.near = 0.1
	camera.far = 100.0
	if "orthographic" in setting:
		camera.set_orthogonal(1.9, 0.1, 100.0)
		scene.get_child(2).position = Vector3(1.4, 0.2, 0.0)
	scene.add_child(camera)
	return scene


## Shapes in the world, seen by a camera, over a background in a layer of its own.
func _flat_scene() -> Node:
	var scene := Node2D.new()
	var background := CanvasLayer.new()
	background.layer = -1
	scene.add_child(background)
	for thing in [[background, Color(0.9, 0.8, 0.5), Vector2(-5, -5)], [scene, Color(0.2, 0.5, 0.8), Vector2(500, 310)]]:
		var shape := Polygon2D.new()
		shape.polygon = PackedVector2Array([Vector2.ZERO, Vector2(70, 5), Vector2(10, 50)])
		shape.color = thing[1]
		shape.position = thing[2]
		thing[0].add_child(shape)
	var camera := Camera2D.new()
	camera.position = Vector2(510, 320)
	scene.add_child(camera)
	return scene


func _save(name: String) -> void:
	for frame in 3:
		await RenderingServer.frame_post_draw
	var image := root.get_texture().get_image()
	var is_linear := root.use_hdr_2d and RenderingServer.get_current_rendering_method() != "gl_compatibility"
	var bytes := PackedByteArray()
	for y in image.get_height():
		for x in image.get_width():
			var colour := image.get_pixel(x, y).linear_to_srgb() if is_linear else image.get_pixel(x, y)
			bytes.append_array([colour.r8, colour.g8, colour.b8, 255])
	_write(name, bytes)


func _write(name: String, bytes: PackedByteArray) -> void:
	FileAccess.open(name, FileAccess.WRITE).store_buffer(bytes)
