@tool
extends RefCounted
## Runs compute shaders, and owns what they need of the rendering device.

var _device := RenderingServer.get_rendering_device()
var _sampler := _device.sampler_create(RDSamplerState.new())
## By the parts of their text.
var _shaders := {}
var _pipelines := {}
## By their bindings.
var _buffers := {}
var _scratch_bytes := 0


static func image(binding: int, texture: RID) -> RDUniform:
	return _uniform(RenderingDevice.UNIFORM_TYPE_IMAGE, binding, [texture])


func sampled(binding: int, texture: RID) -> RDUniform:
	return _uniform(RenderingDevice.UNIFORM_TYPE_SAMPLER_WITH_TEXTURE, binding, [_sampler, texture])


func numbers(binding: int, values: PackedFloat32Array) -> RDUniform:
	var bytes := values.to_byte_array()
	if not _buffers.has(binding):
		_buffers[binding] = _device.uniform_buffer_create(bytes.size())
	_device.buffer_update(_buffers[binding], 0, bytes.size(), bytes)
	return _uniform(RenderingDevice.UNIFORM_TYPE_UNIFORM_BUFFER, binding, [_buffers[binding]])


## It only grows, since viewports of several sizes may share an effect.
func scratch(binding: int, bytes: int) -> RDUniform:
	if maxi(bytes, 16) > _scratch_bytes:
		if _buffers.has(binding):
			_device.free_rid(_buffers[binding])
		_scratch_bytes = maxi(bytes, 16)
		_buffers[binding] = _device.storage_buffer_create(_scratch_bytes)
	return _uniform(RenderingDevice.UNIFORM_TYPE_STORAGE_BUFFER, binding, [_buffers[binding]])


## Covers a frame with workgroups that each stand for a tile. A shader is compiled when it is first run.
func dispatch(parts: Array, uniforms: Array, size: Vector2i, tile: Array) -> void:
	if not _shaders.has(parts):
		var source := RDShaderSource.new()
		source.source_compute = "#version 450\n" + "".join(parts)
		_shaders[parts] = _device.shader_create_from_spirv(_device.shader_compile_spirv_from_source(source))
		_pipelines[parts] = _device.compute_pipeline_create(_shaders[parts])
	var typed: Array[RDUniform]
	typed.assign(uniforms)
	var uniform_set := UniformSetCacheRD.get_cache(_shaders[parts], 0, typed)
	var list := _device.compute_list_begin()
	_device.compute_list_bind_compute_pipeline(list, _pipelines[parts])
	_device.compute_list_bind_uniform_set(list, uniform_set, 0)
	_device.compute_list_dispatch(list, ceili(float(size.x) / tile[0]), ceili(float(size.y) / tile[1]), 1)
	_device.compute_list_end()


static func _uniform(type: RenderingDevice.UniformType, binding: int, ids: Array) -> RDUniform:
	var uniform := RDUniform.new()
	uniform.uniform_type = type
	uniform.binding = binding
	for id in ids:
		uniform.add_id(id)
	return uniform


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		# A pipeline goes with its shader.
		for id in _shaders.values() + _buffers.values() + [_sampler]:
			RenderingServer.call_on_render_thread(_device.free_rid.bind(id))
