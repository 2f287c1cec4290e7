<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="launcher_background">#1B4F8A</color>
</resources>
