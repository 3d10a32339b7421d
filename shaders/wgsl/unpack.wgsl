// Four signed bytes, lowest first: the weights from one input to four outputs, in steps.
fn cnn_unpack_word(word: u32) -> vec4f {
    return vec4f((vec4(bitcast<i32>(word)) << vec4(24u, 16u, 8u, 0u)) >> vec4(24u));
}

// The weights from four inputs to four outputs, in steps. Constant words cost nothing: drivers fold this away.
fn cnn_unpack(words: vec4u) -> mat4x4f {
    return mat4x4(cnn_unpack_word(words.x), cnn_unpack_word(words.y), cnn_unpack_word(words.z), cnn_unpack_word(words.w));
}
