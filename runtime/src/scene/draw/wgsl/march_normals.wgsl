// Draws a ray-marched scene's normals. It follows march.wgsl.
#include <scene_normal>

@fragment
fn scene_normals(ray: SceneRay) -> ScenePixel {
    let spacing = length(dpdx(ray.direction));
    let found = scene_normal(scene_view.camera_position, scene_axes(), ray.direction * scene_axes(), spacing, scene_view.time);
    return ScenePixel(vec4(found.xyz, 1.0), scene_depth(normalize(ray.direction), found.w));
}
