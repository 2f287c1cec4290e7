package org.dermscreen.sdk

/** A rectangle in pixels of the upright photo at its full size. */
public data class Crop(val left: Int, val top: Int, val width: Int, val height: Int) {
    init {
        require(left >= 0 && top >= 0 && width > 0 && height > 0) { "$this is empty or starts outside the photo" }
    }
}
