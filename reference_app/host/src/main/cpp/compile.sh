#!/bin/sh
# Usage: compile.sh PYTHON JAVA_HOME OUTPUT
set -eu

wheel=$("$1" -c 'import executorch; print(executorch.__path__[0])')

# The backend and the kernels register themselves and are never named, so the linker must be told to keep them.
"${CXX:-c++}" -std=c++17 -O1 -Wall -Wextra -shared -fPIC -o "$3" "$(dirname "$0")/module.cpp" \
    -DC10_USING_CUSTOM_GENERATED_MACROS -DET_EVENT_TRACER_ENABLED \
    -isystem "$2/include" -isystem "$2/include/linux" \
    -isystem "$wheel/include" -isystem "$wheel/include/executorch/runtime/core/portable_type/c10" \
    -L"$wheel/lib" -Wl,-rpath,"$wheel/lib" -Wl,--no-as-needed \
    -lexecutorch_backend_xnnpack -lexecutorch_kernels_optimized -lexecutorch_kernels_quantized \
    -lexecutorch_threadpool -lexecutorch
