// Usage: runner MODEL HEIGHT WIDTH
//
// Runs the model on the canvas on the standard input, and writes each output as its uint32 count and its
// float32 values.

#include <malloc.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>
#include <executorch/runtime/backend/interface.h>

using executorch::aten::ScalarType;
using executorch::runtime::Error;

static int fail(const char* what, Error error) {
  std::fprintf(stderr, "%s: %s\n", what, executorch::runtime::to_string(error));
  return EXIT_FAILURE;
}

int main(int, char** arguments) {
  const int height = std::atoi(arguments[2]), width = std::atoi(arguments[3]);
  std::vector<uint8_t> canvas(height * width * 3);
  if (std::fread(canvas.data(), canvas.size(), 1, stdin) != 1) return fail("No canvas", Error::InvalidArgument);

  // The official Android library has XNNPACK's weight cache on, which frees every constant once it has loaded.
  // Freed memory is overwritten here, so that a later read of it shows in the outputs.
  mallopt(M_PERTURB, 165);
  executorch::runtime::BackendOptions<1> options;
  options.set_option("weight_cache_enabled", true);
  if (const Error error = executorch::runtime::set_option("XnnpackBackend", options.view()); error != Error::Ok) {
    return fail("XNNPACK has no weight cache", error);
  }

  executorch::extension::Module module(arguments[1]);
  const auto input = executorch::extension::from_blob(canvas.data(), {1, height, width, 3}, ScalarType::Byte);
  const auto outputs = module.forward(input);
  if (!outputs.ok()) return fail("The model does not run", outputs.error());

  for (const auto& output : *outputs) {
    const auto& tensor = output.toTensor();
    if (tensor.scalar_type() != ScalarType::Float) return fail("An output is not float32", Error::InvalidType);
    const uint32_t count = tensor.numel();
    std::fwrite(&count, sizeof count, 1, stdout);
    std::fwrite(tensor.const_data_ptr(), sizeof(float), count, stdout);
  }
}
