// A whole model of 3 MB, which real runtimes load.

#ifndef FITMATRIX_TESTS_LAUNCH_TINY_GGUF_H_
#define FITMATRIX_TESTS_LAUNCH_TINY_GGUF_H_

#include <string>

namespace fitmatrix {

// Returns a Llama in F16, with 4 layers, 2 KV heads of 64 and a context of
// 8,192. Whatever it is asked, every token of its answer is " ok".
std::string TinyGgufBytes();

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_LAUNCH_TINY_GGUF_H_
