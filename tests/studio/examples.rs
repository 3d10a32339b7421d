//! Two of `data/graphs/`, built from an empty canvas by pointer and keys alone, and taken out of the studio.
//!
//! With `SCUMBLE_SAVE_EXAMPLES` set, they replace the stored files.

use eframe::egui::{Event, Key, Pos2, pos2, vec2};
use scumble_graph::{Graph, NodeId};

use crate::{
    support::{Folder, ROOT, assert_says},
    user::{CTRL, OUTPUT, User},
};

/// A corner of the canvas that stays free once the nodes have been arranged.
const FREE: Pos2 = pos2(400.0, 48.0);

impl User {
    /// Pulls a wire out of an input, chooses the node at its other end, and arranges the canvas.
    fn feed(&mut self, node: NodeId, input: &str, search: &str) -> NodeId {
        self.drag(self.input_pin(node, input), FREE);
        let new = self.choose(search);
        self.press_with(CTRL, Key::L);
        new
    }

    fn set(&mut self, node: NodeId, input: &str, number: &str) {
        self.enter_at(self.field(node, input), number);
    }

    /// A point of a ramp's or a curve's picture, or one of the controls under it, by shares of their row.
    fn on_stops(&self, node: NodeId, x: f32, y: f32) -> Pos2 {
        self.row(node, "text").lerp_inside(vec2(x, y))
    }

    /// Chooses or adds the stop near a place, and gives it exactly that place and a colour.
    fn set_stop(&mut self, ramp: NodeId, place: f32, hex: &str) {
        self.click_at(self.on_stops(ramp, 0.03 + 0.94 * place, 0.3));
        self.enter_at(self.on_stops(ramp, 0.49, 0.82), &place.to_string());
        self.pick_colour(self.on_stops(ramp, 0.75, 0.82), hex);
    }

    fn add_point(&mut self, curve: NodeId, place: f32, value: f32) {
        self.click_at(self.on_stops(curve, 0.03 + 0.94 * place, 0.4));
        self.enter_at(self.on_stops(curve, 0.49, 0.92), &place.to_string());
        self.enter_at(self.on_stops(curve, 0.75, 0.92), &value.to_string());
    }

    fn name_parameter(&mut self, parameter: NodeId, name: &str) {
        self.enter_at(self.row(parameter, "text").center(), name);
    }

    fn label(&mut self, node: NodeId, label: &str) {
        self.select(node);
        self.press(Key::F2);
        self.type_text(label);
        self.press(Key::Enter);
    }

    fn export(&mut self, item: &str, choices: &[&str]) {
        self.choose_from_menu("File", item);
        for choice in choices {
            self.click(choice);
        }
        self.click("Export");
        self.wait("the export", |user| user.sees("Cancel") == 0);
    }

    /// Saves, and checks that the file is the stored example's.
    fn save_as_example(&mut self, folder: &Folder, name: &str) {
        self.event(Event::PointerMoved(FREE));
        self.save();
        let stored = format!("{ROOT}/data/graphs/{name}");
        if std::env::var_os("SCUMBLE_SAVE_EXAMPLES").is_some() {
            std::fs::copy(folder.path(name), &stored).unwrap();
        }
        assert_eq!(Graph::load(folder.path(name)).unwrap(), Graph::load(stored).unwrap());
    }
}

#[test]
fn a_cel_material_that_follows_the_sun_goes_to_godot_and_to_unity() {
    let folder = Folder::new();
    let mut user = User::open(&folder, "cel.json");
    user.right_click_at(user.row(OUTPUT, "header").center());
    user.click("Unlit");

    let rimmed = user.feed(OUTPUT, "Color", "blend screen");
    let lit = user.feed(rimmed, "Base", "blend multiply");
    let colour = user.feed(lit, "Base", "property");
    user.name_parameter(colour, "colour");
    user.right_click_at(user.row(colour, "header").center());
    user.click("Value ⏵");
    user.click("Three numbers, or a colour");
    user.pick_colour(user.row(colour, "Value").lerp_inside(vec2(0.08, 0.5)), "f0803c");

    let tinted = user.feed(lit, "Layer", "blend multiply");
    let bands = user.feed(tinted, "Base", "color ramp");
    user.click_at(user.on_stops(bands, 0.15, 0.82));
    user.click_at(user.on_stops(bands, 0.15, 0.82));
    for (place, hex) in [(0.0, "#6a5088"), (0.08, "#c8a8b0"), (1.0, "#ffffff")] {
        user.set_stop(bands, place, hex);
    }
    user.enter_at(user.on_stops(bands, 0.49, 0.82), "0.45");
    let sunlight = user.feed(bands, "T", "toon");
    let sun = user.feed(tinted, "Layer", "main light color");
    user.connect(sun, "Out", rimmed, "Layer");
    user.set(tinted, "Opacity", "0.7");

    let rim = user.feed(rimmed, "Opacity", "expression");
    user.enter_at(user.row(rim, "text").center(), "0.6 * step(0.14, a * sqrt(b))");
    let fresnel = user.feed(rim, "A", "rim");
    user.set(fresnel, "Power", "3");
    user.connect(sunlight, "Out", rim, "B");
    user.label(bands, "Bands");
    user.label(rim, "Rim, on the lit side");
    user.press_with(CTRL, Key::L);
    user.save_as_example(&folder, "cel.json");

    user.export("Export a shader…", &["Godot"]);
    assert_says(&folder.text("cel/material.gdshader"), &["uniform vec3 colour : source_color", "void light()"]);
    user.export("Export a function…", &["HLSL"]);
    assert_says(&folder.text("cel/function.hlsl"), &["void Cel_float("]);
}

#[test]
fn a_tiling_material_is_baked_to_maps_without_a_seam() {
    let folder = Folder::new();
    let mut user = User::open(&folder, "cobbles.json");
    let albedo = user.feed(OUTPUT, "Albedo", "blend multiply");
    let speckled = user.feed(albedo, "Base", "overlay");
    let stones = user.feed(speckled, "Base", "color ramp");
    for (place, hex) in [(0.0, "#77726e"), (0.35, "#a39079"), (0.7, "#7f868c"), (1.0, "#b9ab98")] {
        user.set_stop(stones, place, hex);
    }
    let gaps = user.feed(albedo, "Layer", "color ramp");
    for (place, hex) in [(0.0, "#383226"), (0.3, "#554d3a"), (0.6, "#ffffff")] {
        user.set_stop(gaps, place, hex);
    }
    let profile = user.feed(gaps, "T", "curve");
    for (place, value) in [(0.08, 0.45), (0.3, 0.85)] {
        user.add_point(profile, place, value);
    }
    let cells = user.feed(profile, "V", "worley");
    user.connect(cells, "Edge", profile, "V");
    user.connect(cells, "Cell", stones, "T");
    user.set(cells, "Scale", "6");
    let grain = user.feed(speckled, "Layer", "fbm");
    user.set(grain, "Scale", "14");
    user.set(grain, "Roughness", "0.65");
    user.set(speckled, "Opacity", "0.5");
    for noise in [cells, grain] {
        user.click_at(user.field(noise, "Tile"));
    }

    let bump = user.feed(OUTPUT, "Normal", "bump");
    user.set(bump, "Scale", "0.05");
    let height = user.feed(bump, "Height", "mix");
    user.connect(profile, "Out", height, "A");
    user.connect(grain, "Out", height, "B");
    user.set(height, "T", "0.12");
    let roughness = user.feed(OUTPUT, "Roughness", "mix");
    user.connect(profile, "Out", roughness, "T");
    user.set(roughness, "A", "1");
    user.set(roughness, "B", "0.5");
    user.press_with(CTRL, Key::L);
    user.save_as_example(&folder, "cobbles.json");

    user.export("Bake maps…", &["256", "16 bits"]);
    for name in ["albedo", "normal", "roughness"] {
        let map = folder.picture(&format!("cobbles/{name}.png"));
        let step = |a: usize, b: usize, along: usize| -> f32 {
            let gap = |line: usize| (map.pixels.unit(a + line * along)[0] - map.pixels.unit(b + line * along)[0]).abs();
            (0..256).map(gap).sum()
        };
        // From one edge to the other is a step like those between the first columns, or the first rows.
        assert!(step(255, 0, 256) < 1.5 * step(0, 1, 256), "{name}");
        assert!(step(255 * 256, 0, 1) < 1.5 * step(0, 256, 1), "{name}");
    }

    // Files that are there already are replaced only after a warning.
    folder.write("cobbles/albedo.png", "mine");
    user.choose_from_menu("File", "Bake maps…");
    user.click("Export");
    assert_eq!((user.sees("albedo.png will be replaced"), folder.text("cobbles/albedo.png").as_str()), (1, "mine"));
    user.click("Replace");
    user.wait("the export", |user| user.sees("Cancel") == 0);
    assert_eq!(folder.picture("cobbles/albedo.png").size(), [256; 2]);
}
