//! `effect.wgsl` as one GLSL 4.3 compute shader, for OpenGL and Vulkan. naga translates it, and this makes that short.

mod shorten;

use std::collections::HashSet;

use naga::{
    back::glsl,
    valid::{Capabilities, ValidationFlags, Validator},
};
use scumble_model::plan::tokens;

use crate::Effect;

/// The shader, with the same bindings. The host starts it with a version, and defines `PASS` as the index of a pass.
pub(crate) fn translate(effect: &Effect) -> String {
    let module = naga::front::wgsl::parse_str(&effect.wgsl).expect("our own WGSL is well formed");
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    let info = info.expect("our own WGSL is valid");
    let bindings = module.global_variables.iter().filter_map(|(_, variable)| variable.binding);
    let options = glsl::Options {
        version: glsl::Version::Desktop(430),
        writer_flags: glsl::WriterFlags::empty(),
        binding_map: bindings.map(|it| (it, it.binding as u8)).collect(),
        // Every place there is written before it is read.
        zero_initialize_workgroup_memory: false,
    };

    // naga writes a shader for each entry, with what that entry needs. They share all but their sizes and `main`.
    let mut shared = Vec::new();
    let mut names = HashSet::new();
    let mut entries = Vec::new();
    for pass in &effect.passes {
        let stage = naga::ShaderStage::Compute;
        let pipeline = glsl::PipelineOptions { shader_stage: stage, entry_point: pass.entry.clone(), multiview: None };
        let mut text = String::new();
        glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default())
            .and_then(|mut writer| writer.write())
            .expect("GLSL 4.3 has all that our WGSL uses");
        let mut items = items(&text);
        let main = items.pop().expect("it ends with its entry");
        let size = items.remove(0);
        entries.push(size + &main);
        shared.extend(items.into_iter().filter(|item| names.insert(declared_name(item).to_owned())));
    }

    let shared_count = shared.len();
    let mut items = shorten::all(&[shared, entries].concat());
    let entries = items.split_off(shared_count);
    let mut text = items.concat();
    for (index, entry) in entries.iter().enumerate() {
        text += &if entries.len() == 1 { entry.clone() } else { format!("\n#if PASS=={index}\n{entry}\n#endif") };
    }
    text + "\n"
}

/// The top-level declarations of what naga has written, each with its lines.
fn items(glsl: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for line in glsl.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if !line.starts_with([' ', '}']) {
            items.push(String::new());
        }
        put!(items.last_mut().expect("the first line starts one"), "{}", line.trim());
    }
    items
}

/// The name of a function, a struct, a variable, or a block's one member.
fn declared_name(item: &str) -> &str {
    let words = tokens(item);
    let is_name = |word: &&str| word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let mut names = words.iter().copied().filter(is_name).filter(|&word| word != "shared" && word != "const");
    let name = if item.starts_with("layout") { names.next_back() } else { names.nth(1) };
    name.expect("each declares a name")
}
