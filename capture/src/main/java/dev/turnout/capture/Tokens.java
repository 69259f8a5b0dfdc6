package dev.turnout.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The short names by which capture's tables know messages and keys, without holding them. */
public final class Tokens {
  private Tokens() {}

  /** The routines' {@code messageOfId} computes the same. MySQL 9 has no MD5. */
  public static String ofMessage(String route, String id) {
    return hash("SHA-256", route, id);
  }

  public static String of(String scope, String text) {
    return hash("MD5", scope, text);
  }

  private static String hash(String algorithm, String scope, String text) {
    try {
      byte[] hash =
          MessageDigest.getInstance(algorithm).digest((scope + "\n" + text).getBytes(UTF_8));
      return HexFormat.of().formatHex(hash, 0, 8);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
