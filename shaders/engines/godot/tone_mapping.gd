@tool
extends RefCounted
## Finds out how a viewport will be tone-mapped. The renderer names its environment only by an id, so this looks for the
## resource in the scene tree.

## Weak references, by id.
var _environments := {}


## The mode, the exposure, white, and AgX's contrast.
func of(id: RID) -> PackedFloat32Array:
	if id.is_valid() and not _environments.has(id):
		_environments[id] = weakref(null)
		if Thread.is_main_thread():
			_find(id)
		else:
			_find.call_deferred(id)
	var environment: Environment = _environments[id].get_ref() if id.is_valid() else null
	if not environment:
		return [Environment.TONE_MAPPER_LINEAR, 1.0, 1.0, 1.0]
	var white := maxf(environment.tonemap_white, 1.0)
	var contrast := 1.25
	if environment.tonemap_mode == Environment.TONE_MAPPER_AGX:
		# Before Godot 4.6 these were fixed.
		white = 16.29
		if "tonemap_agx_white" in environment:
			white = maxf(environment.get("tonemap_agx_white"), 2.0)
			contrast = environment.get("tonemap_agx_contrast")
	return [environment.tonemap_mode, environment.tonemap_exposure, white, contrast]


func _find(id: RID) -> void:
	var root: Window = Engine.get_main_loop().root
	for viewport: Viewport in [root] + root.find_children("*", "Viewport", true, false):
		var world := viewport.find_world_3d()
		var camera := viewport.get_camera_3d()
		var candidates := [world.environment, world.fallback_environment] if world else []
		if camera:
			candidates.append(camera.environment)
		for environment: Environment in candidates:
			if environment and environment.get_rid() == id:
				_environments[id] = weakref(environment)
