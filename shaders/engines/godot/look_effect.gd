@tool
extends CompositorEffect
## A Scumble look on a 3D scene, for the Forward+ renderer.

const Look = preload("look.gd")
const Compute = preload("compute.gd")
const FrameShaders = preload("frame_shaders.gd")
const ToneMapping = preload("tone_mapping.gd")

## Under this name, a viewport's buffers hold the textures between passes, and drop them when it is resized.
const CONTEXT = &"scumble"

enum Guide { NONE, NORMALS, TEXTURE }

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
## Multiplies the camera's near plane over each pixel's distance. More makes everything seem nearer.
@export_range(0.01, 100.0, 0.01, "or_greater", "exp") var depth_scale := 1.0
## What a guided look reads in place of the scene's normals.
@export var guide: Texture2D
## Chooses where a painted look puts its marks.
@export_range(0, 16777215) var marks_seed := 0
## Moves marks and patterns by so many pixels.
@export var marks_offset := Vector2.ZERO

var _compute: Compute
var _tone_mapping := ToneMapping.new()
var _white := ImageTexture.create_from_image(Image.create_from_data(1, 1, false, Image.FORMAT_L8, [255]))


func _init() -> void:
	effect_callback_type = EFFECT_CALLBACK_TYPE_POST_TRANSPARENT
	access_resolved_color = true
	access_resolved_depth = true
	needs_normal_roughness = Look.FACTS.usesGuide
	if RenderingServer.get_current_rendering_method() != "forward_plus":
		push_warning("A Scumble effect runs only in Forward+. With this renderer, use the node in look_layer.gd.")


func _render_callback(_type: int, data: RenderData) -> void:
	var buffers := data.get_render_scene_buffers() as RenderSceneBuffersRD
	# A reflection probe has no target.
	if not buffers or not buffers.get_render_target().is_valid():
		return
	if RenderingServer.get_current_rendering_method() != "forward_plus":
		return
	if not _compute:
		_compute = Compute.new()
	for view in buffers.get_view_count():
		var settings := _tone_mapping.of(data.get_environment())
		var to_view := data.get_render_scene_data().get_view_projection(view).inverse()
		settings.append_array([to_view.z.z, to_view.w.z, to_view.z.w, to_view.w.w])
		_gather(buffers, view, settings)
		_run_look(buffers)
		var textures := [Compute.image(0, buffers.get_color_layer(view)), Compute.image(1, _texture(buffers, &"result"))]
		_run_on_frame(FrameShaders.PUT_BACK, buffers, textures, settings)


## Makes what the look reads out of what Godot has drawn.
func _gather(buffers: RenderSceneBuffersRD, view: int, settings: PackedFloat32Array) -> void:
	var guide_kind := Guide.NONE
	var guide_source := buffers.get_depth_layer(view)
	if Look.FACTS.usesGuide and guide:
		guide_kind = Guide.TEXTURE
		guide_source = RenderingServer.texture_get_rd_texture(guide.get_rid())
	elif Look.FACTS.usesGuide and buffers.has_texture(&"forward_clustered", &"normal_roughness"):
		guide_kind = Guide.NORMALS
		guide_source = buffers.get_texture_slice(&"forward_clustered", &"normal_roughness", view, 0, 1, 1)
	var textures := [
		Compute.image(0, buffers.get_color_layer(view)),
		Compute.image(1, _texture(buffers, &"colour")),
		_compute.sampled(2, buffers.get_depth_layer(view)),
		Compute.image(3, _texture(buffers, &"depth")),
		_compute.sampled(4, guide_source),
		Compute.image(5, _texture(buffers, &"guide")),
	]
	var defines := "#define USES_DEPTH %d\n#define GUIDE %d\n" % [int(Look.FACTS.usesDepth), guide_kind]
	_run_on_frame(defines + FrameShaders.GATHER, buffers, textures, settings)


func _run_on_frame(code: String, buffers: RenderSceneBuffersRD, textures: Array, settings: PackedFloat32Array) -> void:
	var size := buffers.get_internal_size()
	_compute.dispatch([FrameShaders.SHARED, code], textures + [_compute.numbers(8, settings)], size, [8, 8])


func _run_look(buffers: RenderSceneBuffersRD) -> void:
	var size := buffers.get_internal_size()
	var learned_height: Variant = Look.FACTS.learnedHeight
	var scale: float = float(size.y) / learned_height if auto_scale and learned_height else look_scale
	var needs_view := scale > 1.0 or marks_offset != Vector2.ZERO
	var kernel: Dictionary = Look.KERNELS[2 if needs_view else 1 if mask else 0]

	var mask_texture := (mask if mask else _white).get_rid()
	var scratch_bytes: int = kernel.scratchBytesPerPixel * ((size.x + 63) & -64) * ((size.y + 63) & -64)
	var uniforms := [
		_compute.sampled(0, _texture(buffers, &"colour")),
		_compute.sampled(1, _texture(buffers, &"depth")),
		Compute.image(2, _texture(buffers, &"result")),
		_compute.numbers(3, [strength, depth_scale, 0.0, marks_seed]),
		_compute.scratch(4, scratch_bytes),
		_compute.numbers(5, [scale, float(at_learned_size), marks_offset.x, marks_offset.y]),
		_compute.sampled(6, RenderingServer.texture_get_rd_texture(mask_texture)),
		_compute.sampled(7, _texture(buffers, &"guide")),
	]
	for index in kernel.passes.size():
		var parts := ["#define PASS %d\n" % index, kernel.code]
		_compute.dispatch(parts, uniforms, size.maxi(64) if needs_view else size, kernel.passes[index].tile)


func _texture(buffers: RenderSceneBuffersRD, name: StringName) -> RID:
	if not buffers.has_texture(CONTEXT, name):
		var format := RDTextureFormat.new()
		format.width = buffers.get_internal_size().x
		format.height = buffers.get_internal_size().y
		format.format = RenderingDevice.DATA_FORMAT_R32_SFLOAT if name == &"depth" else RenderingDevice.DATA_FORMAT_R8G8B8A8_UNORM
		format.usage_bits = RenderingDevice.TEXTURE_USAGE_STORAGE_BIT | RenderingDevice.TEXTURE_USAGE_SAMPLING_BIT
		format.usage_bits |= RenderingDevice.TEXTURE_USAGE_CAN_COPY_FROM_BIT
		buffers.create_texture_from_format(CONTEXT, name, format, RDTextureView.new(), true)
	return buffers.get_texture(CONTEXT, name)
