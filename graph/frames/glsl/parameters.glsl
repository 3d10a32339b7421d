layout(std140, binding = 2) uniform Parameters {
$0};

