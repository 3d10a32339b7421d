// Drops the pixels of a shadow, of redrawn depth or of normals that a clipped graph drops. It follows that graph's WGSL.

fn is_kept(input: Varyings, is_front: bool) -> bool {
    frame = current_frame();
    // The lit pass goes by what lies at a pixel's centre, which has moved with the picture.
    let shift = scene_view.shift_in_pixels;
    var centre = input;
    centre.uv += shift.x * dpdx(input.uv) + shift.y * dpdy(input.uv);
    centre.position += shift.x * dpdx(input.position) + shift.y * dpdy(input.position);
    centre.normal = surface_normal(input, is_front);
    return material_kept(centre) > 0.5;
}

@fragment
fn mask_fragment(input: Varyings, @builtin(front_facing) is_front: bool) {
    if !is_kept(input, is_front) { discard; }
}

@fragment
fn masked_normal_fragment(input: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let normal = stored_normal(input, is_front);
    if !is_kept(input, is_front) { discard; }
    return normal;
}
