package org.dermscreen.app

import org.json.JSONObject
import java.io.File
import java.util.zip.ZipEntry
import java.util.zip.ZipFile
import java.util.zip.ZipOutputStream

/** Has a folder for each released format. */
val FORMATS = File("../../tests/formats")

fun File.readZip(): Map<String, ByteArray> =
    ZipFile(this).use { zip -> zip.entries().toList().associate { it.name to zip.getInputStream(it).readBytes() } }

fun File.writeZip(members: Map<String, ByteArray>) = ZipOutputStream(outputStream()).use { zip ->
    zip.setLevel(0)
    for ((name, bytes) in members) {
        zip.putNextEntry(ZipEntry(name))
        zip.write(bytes)
    }
}

fun Map<String, ByteArray>.json(name: String) = JSONObject(getValue(name).decodeToString())

fun JSONObject.objects(key: String): List<JSONObject> = getJSONArray(key).run { List(length(), ::getJSONObject) }
