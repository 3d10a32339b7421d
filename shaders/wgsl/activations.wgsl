// cnn_linear, cnn_leaky, cnn_silu and cnn_gate, each from four sums to four outputs.
#include <generated/activations>
