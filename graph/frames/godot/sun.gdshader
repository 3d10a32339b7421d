// Godot gives the sun only to light(). These stand in for it in ambient light, alpha, vertices and screen effects.
uniform vec3 sg_to_sun = vec3(-0.5, 0.7, 0.6);
uniform vec3 sg_sunlight = vec3(1.05, 0.98, 0.88);
