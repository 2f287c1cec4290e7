// This code has never been compiled or run. See docs/ios.md.

import CoreML
import CryptoKit

struct Manifest: Decodable {
    struct Label: Decodable { let label: String, name: String, risk: String }
    struct Canvas: Decodable { let width: Int, height: Int }
    let labels: [Label], canvas: Canvas, minSide: Int, fieldCrop: Bool?
    let outputs: [String], decisions: [String], reasons: [String]
}

struct SelfTest: Decodable {
    struct Case: Decodable { let picture: String, canvasSha256: String, outputs: [String: [Float]] }
    let tolerance: Float, cases: [Case]
}

struct ScreeningResult {
    let decision: String, reasons: [String], label: Manifest.Label?, crop: Crop
    /// The graph's outputs by name, such as "probabilities", "heatmap" and "lesion_mask".
    let outputs: [String: MLShapedArray<Float>]

    var cleared: Bool { decision == "accept" && label?.risk == "benign" }

    /// For a retake, the one thing to put right.
    var mainReason: String? {
        let toRefer = ["high_entropy", "serious_not_ruled_out", "unfamiliar_picture", "non_finite"]
        return reasons.first { !toRefer.contains($0) }
    }
}

func read<Value: Decodable>(_ url: URL) throws -> Value {
    let decoder = JSONDecoder()
    decoder.keyDecodingStrategy = .convertFromSnakeCase
    return try decoder.decode(Value.self, from: Data(contentsOf: url))
}

/// `Int(index)` would crash the app on a NaN or an infinity.
func element<Element>(of list: [Element], at index: Float) throws -> Element {
    guard let position = Int(exactly: index), list.indices.contains(position) else {
        throw ScreeningError.badIndex
    }
    return list[position]
}

struct Screener {
    let folder: URL, manifest: Manifest, model: MLModel

    /// Throws on a device that fails the bundle's self-test.
    init(folder: URL) async throws {
        self.folder = folder
        manifest = try read(folder.appending(path: "manifest.json"))
        let compiled = try await MLModel.compileModel(at: folder.appending(path: "model.mlpackage"))
        model = try MLModel(contentsOf: compiled)
        try selfTest()
    }

    /// A crop of your own replaces the search for the lit field.
    func screen(_ photo: URL, crop own: Crop? = nil) throws -> ScreeningResult {
        let picture = try decode(photo)
        let crop = own ?? findCrop(picture)
        let outputs = try run(resized(picture, crop))
        var decision = try element(of: manifest.decisions, at: outputs["decision"]!.scalars[0])
        var reasons = zip(manifest.reasons, outputs["reasons"]!.scalars).filter { $0.1 == 1 }.map { $0.0 }
        if min(crop.columns.count, crop.rows.count) < manifest.minSide {
            decision = "retake"
            reasons = ["too_small"]
        }
        let label = try decision == "retake" ? nil : element(of: manifest.labels, at: outputs["label"]!.scalars[0])
        return ScreeningResult(decision: decision, reasons: reasons, label: label, crop: crop, outputs: outputs)
    }

    private func selfTest() throws {
        let test: SelfTest = try read(folder.appending(path: "self_test/cases.json"))
        for item in test.cases {
            let picture = try decode(folder.appending(path: item.picture))
            let canvas = try resized(picture, findCrop(picture))
            let hash = SHA256.hash(data: canvas).map { String(format: "%02x", $0) }.joined()
            let agrees = try run(canvas).allSatisfy { name, actual in
                actual.scalars.elementsEqual(item.outputs[name] ?? []) {
                    abs($0 - $1) <= test.tolerance * max(1, abs($1))
                }
            }
            guard agrees, hash == item.canvasSha256 else { throw ScreeningError.selfTestFailed }
        }
    }

    private func findCrop(_ picture: Picture) -> Crop {
        manifest.fieldCrop == true ? findField(picture) : picture.wholeFrame
    }

    private func resized(_ picture: Picture, _ crop: Crop) throws -> [UInt8] {
        let spans = [(crop.columns, picture.width), (crop.rows, picture.height)]
        guard spans.allSatisfy({ span, side in !span.isEmpty && span.lowerBound >= 0 && span.upperBound <= side })
        else { throw ScreeningError.cropOutside }
        return areaResize(picture, crop: crop, width: manifest.canvas.width, height: manifest.canvas.height)
    }

    private func run(_ canvas: [UInt8]) throws -> [String: MLShapedArray<Float>] {
        let image = MLFeatureValue(pixelBuffer: try pixelBuffer(canvas))
        let found = try model.prediction(from: MLDictionaryFeatureProvider(dictionary: ["canvas": image]))
        var outputs: [String: MLShapedArray<Float>] = [:]
        for name in manifest.outputs {
            guard let array = found.featureValue(for: name)?.multiArrayValue else {
                throw ScreeningError.missingOutput
            }
            outputs[name] = MLShapedArray<Float>(converting: array)
        }
        return outputs
    }

    /// The buffer's bytes are blue first. Core ML reorders them for the model's RGB input.
    private func pixelBuffer(_ canvas: [UInt8]) throws -> CVPixelBuffer {
        let width = manifest.canvas.width, height = manifest.canvas.height
        var made: CVPixelBuffer?
        CVPixelBufferCreate(nil, width, height, kCVPixelFormatType_32BGRA, nil, &made)
        guard let buffer = made else { throw ScreeningError.noPixelBuffer }
        CVPixelBufferLockBaseAddress(buffer, [])
        defer { CVPixelBufferUnlockBaseAddress(buffer, []) }
        let bytes = CVPixelBufferGetBaseAddress(buffer)!.assumingMemoryBound(to: UInt8.self)
        let rowBytes = CVPixelBufferGetBytesPerRow(buffer)
        for y in 0..<height {
            for x in 0..<width {
                let from = 3 * (y * width + x), to = y * rowBytes + 4 * x
                for channel in 0..<3 { bytes[to + 2 - channel] = canvas[from + channel] }
                bytes[to + 3] = 255
            }
        }
        return buffer
    }
}
