// This code has never been compiled or run. See docs/ios.md.

import CoreImage

enum ScreeningError: Error { case unreadable, cropOutside, noPixelBuffer, missingOutput, badIndex, selfTestFailed }

/// A part of the upright photo, in pixels.
struct Crop {
    let columns: Range<Int>, rows: Range<Int>
}

/// RGBA bytes, row by row from the top.
struct Picture {
    let width: Int, height: Int, bytes: [UInt8]
    var wholeFrame: Crop { Crop(columns: 0..<width, rows: 0..<height) }
}

/// Upright and in sRGB. The colours are premultiplied, which lays transparency over black.
func decode(_ url: URL) throws -> Picture {
    guard let image = CIImage(contentsOf: url, options: [.applyOrientationProperty: true]) else {
        throw ScreeningError.unreadable
    }
    let width = Int(image.extent.width), height = Int(image.extent.height)
    var bytes = [UInt8](repeating: 0, count: 4 * width * height)
    // By default Core Image would take every pixel through linear light in half floats.
    let sRGB = CGColorSpace(name: CGColorSpace.sRGB)!
    CIContext(options: [.workingColorSpace: sRGB]).render(
        image, toBitmap: &bytes, rowBytes: 4 * width, bounds: image.extent, format: .RGBA8, colorSpace: sRGB)
    return Picture(width: width, height: height, bytes: bytes)
}

/// The box around the dermatoscope's lit field, as docs/bundle-format.md defines it.
func findField(_ picture: Picture) -> Crop {
    func lattice(_ side: Int) -> [Int] { (0..<256).map { (2 * $0 + 1) * side / 512 } }
    let xs = lattice(picture.width), ys = lattice(picture.height)
    let samples: [[UInt8]] = ys.map { y in
        xs.map { x in
            let start = 4 * (y * picture.width + x)
            return picture.bytes[start..<start + 3].max()!
        }
    }
    let black = min(samples.joined().sorted()[64224] / 3, 40)
    func litSpan(_ places: [Int], _ side: Int, samplesOf: (Int) -> [UInt8]) -> Range<Int>? {
        let lit = (0..<256).filter { line in samplesOf(line).filter { $0 > black }.count >= 16 }
        guard let first = lit.first, let last = lit.last else { return nil }
        return (first == 0 ? 0 : places[first - 1] + 1)..<(last == 255 ? side : places[last + 1])
    }
    guard let columns = litSpan(xs, picture.width, samplesOf: { column in samples.map { $0[column] } }),
        let rows = litSpan(ys, picture.height, samplesOf: { samples[$0] }),
        10 * columns.count * rows.count < 9 * picture.width * picture.height
    else { return picture.wholeFrame }
    return Crop(columns: columns, rows: rows)
}

/// For each output cell along one axis, the source cells that it overlaps, and by how much.
func overlaps(source: Int, output: Int) -> [[(index: Int, weight: Int)]] {
    (0..<output).map { cell in
        let start = cell * source, end = start + source
        return (start / output...(end - 1) / output).map { index in
            (index: index, weight: min(end, (index + 1) * output) - max(start, index * output))
        }
    }
}

/// The area average of the crop in exact integers, as RGB bytes.
func areaResize(_ picture: Picture, crop: Crop, width: Int, height: Int) -> [UInt8] {
    let columns = overlaps(source: crop.columns.count, output: width)
    let area = crop.columns.count * crop.rows.count, rowBytes = 4 * crop.columns.count
    var canvas: [UInt8] = []
    for rows in overlaps(source: crop.rows.count, output: height) {
        var sums = [Int](repeating: 0, count: rowBytes)
        for (row, weight) in rows {
            let start = 4 * ((crop.rows.lowerBound + row) * picture.width + crop.columns.lowerBound)
            for i in 0..<rowBytes { sums[i] += weight * Int(picture.bytes[start + i]) }
        }
        for column in columns {
            for channel in 0..<3 {
                var total = area / 2
                for (index, weight) in column { total += weight * sums[4 * index + channel] }
                canvas.append(UInt8(total / area))
            }
        }
    }
    return canvas
}
