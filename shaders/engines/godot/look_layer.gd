extends CanvasLayer
## A Scumble look on all that its viewport shows below this layer, for 2D and for any renderer.
##
## A pass can't read the screen into another viewport in the same frame. So the world is drawn into a viewport of this
## node's, each pass has one round that, and the last pass covers the screen.

const Look = preload("look.gd")
const Draws = preload("draws.gd")

## The settings that the world is drawn with here too.
const MIRRORED: Array[StringName] = [
	&"transparent_bg", &"use_hdr_2d", &"msaa_2d", &"msaa_3d", &"screen_space_aa", &"use_taa", &"use_debanding",
	&"use_occlusion_culling", &"mesh_lod_threshold", &"scaling_3d_mode", &"scaling_3d_scale", &"canvas_cull_mask",
	&"canvas_item_default_texture_filter", &"canvas_item_default_texture_repeat", &"snap_2d_transforms_to_pixel",
	&"snap_2d_vertices_to_pixel", &"positional_shadow_atlas_size", &"world_2d", &"canvas_transform", &"global_canvas_transform",
]

## 0 leaves the frame as it is, and 1 is the look as learned.
@export_range(0.0, 2.0, 0.01, "or_greater") var strength := 1.0
## How many of the frame's pixels a learned one covers.
@export_range(1.0, 8.0, 0.01) var look_scale := 1.0
## Sets the scale from the frame's height, so that the look is the same at any resolution.
@export var auto_scale := false
## From a scale of 2 on, this is faster, and lines are softer.
@export var at_learned_size := false
## Its red multiplies the strength. It is stretched over the frame.
@export var mask: Texture2D
## For a look that reads depth: near/z in its red, at the frame's size.
@export var depth: Texture2D
## Multiplies that.
@export_range(0.01, 100.0, 0.01, "or_greater", "exp") var depth_scale := 1.0
## For a guided look: its guide, at the frame's size.
@export var guide: Texture2D
## Chooses where a painted look puts its marks.
@export_range(0, 16777215) var marks_seed := 0
## Moves marks and patterns by so many pixels.
@export var marks_offset := Vector2.ZERO

var _world := SubViewport.new()
## For each pass, what it draws, and but for the last the viewport that it draws in.
var _rectangles: Array[ColorRect] = []
var _viewports: Array[SubViewport] = []
## The game's canvas layers, and those of them that are drawn with the world.
var _layers := {}
var _lower_layers := {}
## The viewport that would draw the 3D scene if this node didn't.
var _relieved: Viewport
var _white := ImageTexture.create_from_image(Image.create_from_data(1, 1, false, Image.FORMAT_L8, [255]))


func _init() -> void:
	layer = 0
	var textures := {"cnn_colour": _world.get_texture()}
	# A viewport is drawn after those inside it.
	var innermost := _world
	for index in Draws.DRAWS.size():
		var draw: Dictionary = Draws.DRAWS[index]
		var rectangle := ColorRect.new()
		rectangle.mouse_filter = Control.MOUSE_FILTER_IGNORE
		rectangle.material = ShaderMaterial.new()
		rectangle.material.shader = Draws.SHADERS[index]
		for input: String in draw.inputs:
			rectangle.material.set_shader_parameter(input, textures.get(input))
		_rectangles.append(rectangle)
		var holder: Node = self
		if draw.outputs:
			holder = _add_viewport()
			textures[draw.outputs[0]] = holder.get_texture()
		holder.add_child(innermost, false, INTERNAL_MODE_BACK)
		holder.add_child(rectangle, false, INTERNAL_MODE_BACK)
		innermost = holder as SubViewport


func _add_viewport() -> SubViewport:
	var viewport := SubViewport.new()
	viewport.disable_3d = true
	viewport.transparent_bg = true
	# Without this, negative numbers would be lost.
	viewport.use_hdr_2d = true
	_viewports.append(viewport)
	return viewport


func _enter_tree() -> void:
	RenderingServer.frame_pre_draw.connect(_follow)
	get_tree().node_added.connect(_note_layer)
	get_tree().node_removed.connect(_forget_layer)
	for node in get_viewport().find_children("*", "CanvasLayer", true, false):
		_note_layer(node)


func _ready() -> void:
	if (Look.FACTS.usesDepth and not depth) or (Look.FACTS.usesGuide and not guide):
		push_warning("This Scumble look reads depth or a guide. Give the node that texture, or use look_effect.tres in Forward+.")


func _exit_tree() -> void:
	RenderingServer.frame_pre_draw.disconnect(_follow)
	get_tree().node_added.disconnect(_note_layer)
	get_tree().node_removed.disconnect(_forget_layer)
	_layers.keys().map(_forget_layer)
	_relieve(null)


func _note_layer(node: Node) -> void:
	if node is CanvasLayer and node != self and node.get_viewport() == get_viewport():
		_layers[node] = true


func _forget_layer(node: Node) -> void:
	_layers.erase(node)
	_set_lower(node, false)


func _set_lower(node: Node, is_lower: bool) -> void:
	if is_lower and not _lower_layers.has(node):
		_lower_layers[node] = true
		RenderingServer.viewport_attach_canvas(_world.get_viewport_rid(), node.get_canvas())
	elif not is_lower and _lower_layers.erase(node):
		RenderingServer.viewport_remove_canvas(_world.get_viewport_rid(), node.get_canvas())


func _relieve(viewport: Viewport) -> void:
	if _relieved and _relieved != viewport:
		_relieved.disable_3d = false
		_relieved = null
	if viewport and not viewport.disable_3d:
		viewport.disable_3d = true
		_relieved = viewport


func _follow() -> void:
	var game := get_viewport()
	_relieve(game if visible else null)
	for viewport: SubViewport in _viewports + [_world]:
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS if visible else SubViewport.UPDATE_DISABLED
	var shown := game.get_visible_rect().size
	var size := Vector2i((shown * game.get_stretch_transform().get_scale()).round())
	_follow_world(game, size, shown)

	var learned_height: Variant = Look.FACTS.learnedHeight
	var frame_scale: float = float(size.y) / learned_height if auto_scale and learned_height else look_scale
	var parameters := {
		"cnn_controls": Vector4(strength, depth_scale, 0.0, marks_seed),
		"cnn_view": Vector4(clampf(frame_scale, 1.0, 8.0), float(at_learned_size), marks_offset.x, marks_offset.y),
		"cnn_mask": mask if mask else _white,
		"cnn_depth": depth,
		"cnn_guide": guide,
		"is_linear": game.use_hdr_2d and RenderingServer.get_current_rendering_method() != "gl_compatibility",
	}
	for index in _rectangles.size():
		var draw: Dictionary = Draws.DRAWS[index]
		var target_size: Vector2i = (size + Vector2i(draw.add, draw.add)) / draw.divide
		if draw.outputs:
			_viewports[index].size = target_size * Vector2i(2 if draw.format == "rgba32f" else 1, 1)
		_rectangles[index].size = Vector2(_viewports[index].size) if draw.outputs else shown
		parameters["target_size"] = Vector2(target_size)
		for parameter: String in parameters:
			_rectangles[index].material.set_shader_parameter(parameter, parameters[parameter])


func _follow_world(game: Viewport, size: Vector2i, shown: Vector2) -> void:
	for property in MIRRORED:
		if _world.get(property) != game.get(property):
			_world.set(property, game.get(property))
	_world.size = size
	_world.size_2d_override = Vector2i(shown)
	_world.size_2d_override_stretch = true
	_world.disable_3d = not _relieved

	var id := _world.get_viewport_rid()
	var camera := game.get_camera_3d()
	RenderingServer.viewport_attach_camera(id, camera.get_camera_rid() if camera else RID())
	for other: CanvasLayer in _layers:
		_set_lower(other, other.layer < layer)
		if other.layer < layer:
			RenderingServer.viewport_set_canvas_stacking(id, other.get_canvas(), other.layer, other.get_index())
			RenderingServer.viewport_set_canvas_transform(id, other.get_canvas(), other.transform)
