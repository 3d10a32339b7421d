@tool
extends EditorPlugin
## Lists the look's node under its folder's name. It has no global class, so a project can hold several looks.


func _enter_tree() -> void:
	add_custom_type(_type_name(), "CanvasLayer", preload("look_layer.gd"), null)


func _exit_tree() -> void:
	remove_custom_type(_type_name())


func _type_name() -> String:
	return get_script().resource_path.get_base_dir().get_file().to_pascal_case() + "Layer"
