# ExecuTorch's native code finds these classes by name. Without the rules a minified app aborts when it loads a model.
-keep class com.facebook.jni.** { *; }
-keep class org.pytorch.executorch.** { *; }
-dontwarn javax.annotation.Nullable
