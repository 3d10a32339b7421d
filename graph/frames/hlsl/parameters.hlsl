cbuffer Parameters : register(b2) {
$0};

