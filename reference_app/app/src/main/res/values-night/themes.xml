<?xml version="1.0" encoding="utf-8"?>
<resources>
    <style name="Theme.Dermscreen" parent="android:Theme.Material.NoActionBar" />
</resources>
