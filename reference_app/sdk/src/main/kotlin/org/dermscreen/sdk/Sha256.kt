package org.dermscreen.sdk

import java.security.MessageDigest

/** Returns the SHA-256, in hex, of whatever [feed] gives the digest. */
internal inline fun sha256(feed: MessageDigest.() -> Unit): String =
    MessageDigest.getInstance("SHA-256").apply(feed).digest().toHexString()
