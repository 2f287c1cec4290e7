package org.dermscreen.sdk

import java.security.KeyFactory
import java.security.Signature
import java.security.SignatureException
import java.security.interfaces.ECPublicKey
import java.security.spec.InvalidKeySpecException
import java.security.spec.X509EncodedKeySpec
import java.util.Base64

private const val CURVE_BITS = 256

/** The public half of the key that `mobile-export --sign` signs bundles with: ECDSA on P-256, with SHA-256. */
public class BundleKey private constructor(private val key: ECPublicKey) {
    internal fun verifies(signature: ByteArray, message: ByteArray): Boolean = try {
        Signature.getInstance("SHA256withECDSA").run {
            initVerify(key)
            update(message)
            verify(signature)
        }
    } catch (_: SignatureException) {
        false
    }

    public companion object {
        /**
         * Reads the text of a PEM file that starts with `-----BEGIN PUBLIC KEY-----`, or the Base64 inside one.
         *
         * @throws IllegalArgumentException if that is not a P-256 public key.
         */
        @JvmStatic
        public fun fromPem(pem: String): BundleKey {
            val base64 = pem.substringAfter("-----BEGIN PUBLIC KEY-----").substringBefore("-----END PUBLIC KEY-----")
            val problem = "This is not a P-256 public key in PEM form. Give the public half of the signing key."
            val key = try {
                KeyFactory.getInstance("EC").generatePublic(X509EncodedKeySpec(Base64.getMimeDecoder().decode(base64)))
            } catch (error: InvalidKeySpecException) {
                throw IllegalArgumentException(problem, error)
            }
            require(key is ECPublicKey && key.params.curve.field.fieldSize == CURVE_BITS) { problem }
            return BundleKey(key)
        }
    }
}
