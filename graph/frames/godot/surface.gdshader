    ALBEDO = sg_to_godot(out_albedo, OUTPUT_IS_SRGB);
    NORMAL = mat3(VIEW_MATRIX) * out_normal;
    ROUGHNESS = out_roughness;
    METALLIC = out_metalness;
    AO = out_ao;
