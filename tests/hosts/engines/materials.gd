extends SceneTree
## Draws each shader of materials.json as materials.rs describes, and saves N.png.


func _initialize() -> void:
	_draw_all.call_deferred()


func _draw_all() -> void:
	root.size = Vector2i(64, 64)
	var cases: Array = JSON.parse_string(FileAccess.get_file_as_string("materials.json"))
	for index in cases.size():
		var scene := _scene(cases[index], load("res://%d/material.gdshader" % index))
		root.add_child(scene)
		for frame in 2:
			await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png("%d.png" % index)
		scene.free()
	quit()


func _scene(case: Dictionary, shader: Shader) -> Node3D:
	var material := ShaderMaterial.new()
	material.shader = shader
	for name in case.parameters:
		var value = case.parameters[name]
		if value is String:
			value = Color(value) if value.begins_with("#") else ImageTexture.create_from_image(Image.load_from_file(value))
		material.set_shader_parameter(name, value)

	var scene := Node3D.new()
	var camera := Camera3D.new()
	camera.position.z = 5
	camera.fov = rad_to_deg(2 * atan(0.2))
	camera.far = 20
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.BLACK
	scene.add_child(camera)

	var sun := DirectionalLight3D.new()
	sun.basis = Basis.looking_at(-Vector3(-0.5, 0.7, 0.6))
	sun.light_color = Color(1, 0.970104, 0.925146)
	sun.light_energy = 1.05
	sun.shadow_enabled = "shadow" in case.setting
	scene.add_child(sun)
	if "shadow" in case.setting:
		var box := _mesh(BoxMesh.new(), null)
		box.scale = Vector3.ONE * 0.4
		box.position = 2.5 * Vector3(-0.5, 0.7, 0.6)
		scene.add_child(box)

	var quad := QuadMesh.new()
	quad.size = Vector2(2, 2)
	if "screen" in case.setting:
		var effect := _mesh(quad, material)
		effect.position.z = -1
		effect.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		camera.add_child(effect)
		material = ShaderMaterial.new()
		material.shader = load("res://0/material.gdshader")
	var wall := _mesh(quad, material)
	if "standard" in case.setting:
		wall.material_override = StandardMaterial3D.new()
		wall.material_override.albedo_color = Color(0.8, 0.4, 0.2)
		wall.material_override.roughness = 0.6
		wall.material_override.diffuse_mode = BaseMaterial3D.DIFFUSE_LAMBERT
	wall.rotation.x = -0.5 if "tilted" in case.setting else 0.0
	scene.add_child(wall)
	return scene


func _mesh(mesh: Mesh, material: Material) -> MeshInstance3D:
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.material_override = material
	return instance
