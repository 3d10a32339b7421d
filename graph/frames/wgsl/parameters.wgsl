struct Parameters {
$0}

@group(0) @binding(2) var<uniform> parameters: Parameters;

