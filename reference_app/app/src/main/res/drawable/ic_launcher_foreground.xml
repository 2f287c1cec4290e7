<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="108dp"
    android:height="108dp"
    android:viewportWidth="108"
    android:viewportHeight="108">
    <path
        android:pathData="M34,51a17,17 0 1,0 34,0a17,17 0 1,0 -34,0M64,64l9,9"
        android:strokeWidth="5"
        android:strokeColor="#FFFFFF"
        android:strokeLineCap="round" />
    <path
        android:fillColor="#FFFFFF"
        android:pathData="M44,51c0,-5 4,-7 8,-7s7,4 6,8s-4,6 -8,6s-6,-3 -6,-7z" />
</vector>
