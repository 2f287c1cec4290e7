package org.dermscreen.sdk

/**
 * One screening stage by stage, to find where a device departs from the desktop or spends its time.
 *
 * @property width Of the upright photo after any crop, like [height].
 * @property pixelsSha256 Of the decoded photo's RGB bytes, row by row, in hex.
 * @property canvas The graph's input: RGB bytes, row by row.
 * @property outputs The graph's outputs by name, flattened.
 */
public class Trace internal constructor(
    public val result: ScreeningResult,
    public val width: Int,
    public val height: Int,
    public val pixelsSha256: String,
    public val canvas: ByteArray,
    public val outputs: Map<String, FloatArray>,
    public val decodeNanos: Long,
    public val resizeNanos: Long,
    public val graphNanos: Long,
)
