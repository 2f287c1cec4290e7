// The native half of org.pytorch.executorch.Module on a Linux JVM.

#include <jni.h>
#include <malloc.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>
#include <executorch/runtime/backend/interface.h>

// The wheel exports these and leaves out their header.
namespace executorch::extension::threadpool {
class ThreadPool {
 public:
  bool _unsafe_reset_threadpool(uint32_t threads);
};
ThreadPool* get_threadpool();
}  // namespace executorch::extension::threadpool

namespace {

using executorch::aten::ScalarType;
using executorch::extension::Module;
using executorch::runtime::Error;

std::string to_string(JNIEnv* env, jstring text) {
  const char* characters = env->GetStringUTFChars(text, nullptr);
  std::string copy(characters);
  env->ReleaseStringUTFChars(text, characters);
  return copy;
}

void raise(JNIEnv* env, const std::string& what, Error error) {
  const auto message = what + ": " + executorch::runtime::to_string(error);
  env->ThrowNew(env->FindClass("java/lang/RuntimeException"), message.c_str());
}

// Loads a method as the official Android library does: with XNNPACK's weight cache on, which frees every constant
// once it has loaded. Memory that is freed meanwhile is overwritten, so that a later read of it shows in the outputs.
Error load_as_on_android(Module& module, const std::string& method) {
  if (module.is_method_loaded(method)) return Error::Ok;
  executorch::runtime::BackendOptions<1> options;
  options.set_option("weight_cache_enabled", true);
  ET_CHECK_OK_OR_RETURN_ERROR(executorch::runtime::set_option("XnnpackBackend", options.view()));
  mallopt(M_PERTURB, 165);
  const Error error = module.load_method(method);
  mallopt(M_PERTURB, 0);
  return error;
}

// The buffer points at the tensor's own memory, as Android's does.
jobject to_java(JNIEnv* env, jclass float_tensor, const executorch::aten::Tensor& tensor) {
  const std::vector<jlong> sizes(tensor.sizes().begin(), tensor.sizes().end());
  jlongArray shape = env->NewLongArray(sizes.size());
  env->SetLongArrayRegion(shape, 0, sizes.size(), sizes.data());
  jobject data = env->NewDirectByteBuffer(tensor.mutable_data_ptr(), tensor.nbytes());
  return env->NewObject(float_tensor, env->GetMethodID(float_tensor, "<init>", "(Ljava/nio/ByteBuffer;[J)V"), data, shape);
}

}  // namespace

extern "C" {

JNIEXPORT jlong JNICALL Java_org_pytorch_executorch_Native_load(JNIEnv* env, jobject, jstring path, jint mode,
                                                                jint threads) {
  // As on Android, every load sizes the process's one pool, by default to half of the processors.
  const unsigned half = std::max(1u, std::thread::hardware_concurrency() / 2);
  executorch::extension::threadpool::get_threadpool()->_unsafe_reset_threadpool(threads == 0 ? half : threads);

  auto module = std::make_unique<Module>(to_string(env, path), mode == 0 ? Module::LoadMode::File : Module::LoadMode::Mmap);
  if (const Error error = module->load(); error != Error::Ok) {
    raise(env, "loading failed", error);
    return 0;
  }
  return reinterpret_cast<jlong>(module.release());
}

JNIEXPORT jobjectArray JNICALL Java_org_pytorch_executorch_Native_execute(JNIEnv* env, jobject, jlong handle,
                                                                          jstring method, jobject data,
                                                                          jlongArray shape) {
  std::vector<jlong> sizes(env->GetArrayLength(shape));
  env->GetLongArrayRegion(shape, 0, sizes.size(), sizes.data());
  const auto input = executorch::extension::from_blob(
      env->GetDirectBufferAddress(data), std::vector<executorch::aten::SizesType>(sizes.begin(), sizes.end()),
      ScalarType::Byte);

  Module& module = *reinterpret_cast<Module*>(handle);
  const std::string name = to_string(env, method);
  if (const Error error = load_as_on_android(module, name); error != Error::Ok) {
    raise(env, "loading failed", error);
    return nullptr;
  }
  const auto outputs = module.execute(name, input);
  if (!outputs.ok()) {
    raise(env, "execution failed", outputs.error());
    return nullptr;
  }

  jclass float_tensor = env->FindClass("org/pytorch/executorch/FloatTensor");
  jobjectArray tensors = env->NewObjectArray(outputs->size(), float_tensor, nullptr);
  jsize index = 0;
  for (const auto& output : *outputs) {
    if (!output.isTensor() || output.toTensor().scalar_type() != ScalarType::Float) {
      raise(env, "an output is not float32", Error::InvalidType);
      return nullptr;
    }
    env->SetObjectArrayElement(tensors, index++, to_java(env, float_tensor, output.toTensor()));
  }
  return tensors;
}

JNIEXPORT void JNICALL Java_org_pytorch_executorch_Native_destroy(JNIEnv*, jobject, jlong handle) {
  delete reinterpret_cast<Module*>(handle);
}

}  // extern "C"
