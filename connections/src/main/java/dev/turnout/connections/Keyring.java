package dev.turnout.connections;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A user's secret keys, the current one first. Each gives one derived key for AES-GCM and another
 * for HMAC. Thread-safe, and its text form shows no secret.
 *
 * <p>An encrypted value is a mark (4 bytes), its key's id (4), a salt (24), and the cipher text
 * with its tag. {@code integrations/php/Capture.php} writes the same.
 */
public final class Keyring {
  /** The mark and the key's id. */
  public static final int LABEL_BYTES = 8;

  private static final byte[] MARK = {-1, 'T', 'E', 1};
  private static final int HEADER_BYTES = LABEL_BYTES + 24;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BYTES = 16;
  private static final int DIGEST_BYTES = 12;
  private static final int LEAST_CHARS = 32;
  private static final HexFormat HEX = HexFormat.of();
  private static final SecureRandom RANDOM = new SecureRandom();

  private record Key(String id, Mac encryption, Mac hashing) {}

  private final List<Key> keys;

  private Keyring(List<Key> keys) {
    this.keys = keys;
  }

  /** Reads a setting whose keys are separated by commas. An error never quotes it. */
  public static Optional<Keyring> read(Options options, String name) {
    try {
      return options.text(name).map(Keyring::parse);
    } catch (IllegalArgumentException e) {
      throw options.wrong(name, String.valueOf(e.getMessage()));
    }
  }

  /** Throws {@link IllegalArgumentException} with the fix. */
  public static Keyring parse(String text) {
    return new Keyring(Stream.of(text.split(",", -1)).map(one -> derive(one.strip())).toList());
  }

  private static Key derive(String secret) {
    if (secret.length() < LEAST_CHARS) {
      throw new IllegalArgumentException(
          "has a key of under 32 characters; make one with `openssl rand -base64 32`");
    }
    Mac root = mac(secret.getBytes(UTF_8));
    return new Key(
        HEX.formatHex(root.doFinal("turnout key id".getBytes(UTF_8)), 0, LABEL_BYTES - MARK.length),
        mac(root.doFinal("turnout encryption".getBytes(UTF_8))),
        mac(root.doFinal("turnout hash".getBytes(UTF_8))));
  }

  /** Names the current key, and is safe to show. */
  public String id() {
    return keys.get(0).id();
  }

  public boolean has(String id) {
    return keys.stream().anyMatch(key -> key.id().equals(id));
  }

  /** Each key by itself. */
  public List<Keyring> each() {
    return keys.stream().map(key -> new Keyring(List.of(key))).toList();
  }

  /** 96 bits of the text's HMAC under the current key, in hexadecimal. */
  public String digest(String text) {
    return HEX.formatHex(
        copy(keys.get(0).hashing()).doFinal(text.getBytes(UTF_8)), 0, DIGEST_BYTES);
  }

  /** How every encrypted value begins. */
  public static byte[] mark() {
    return MARK.clone();
  }

  /** The id of the key that a value is encrypted with; null for a plain value. */
  public static @Nullable String idOf(byte[] value) {
    return value.length >= LABEL_BYTES && Arrays.equals(value, 0, MARK.length, MARK, 0, MARK.length)
        ? HEX.formatHex(value, MARK.length, LABEL_BYTES)
        : null;
  }

  public byte[] encrypt(byte[] plain) {
    byte[] header = new byte[HEADER_BYTES];
    RANDOM.nextBytes(header);
    System.arraycopy(MARK, 0, header, 0, MARK.length);
    System.arraycopy(HEX.parseHex(id()), 0, header, MARK.length, LABEL_BYTES - MARK.length);
    byte[] value = Arrays.copyOf(header, HEADER_BYTES + plain.length + TAG_BYTES);
    try {
      cipher(Cipher.ENCRYPT_MODE, keys.get(0), header)
          .doFinal(plain, 0, plain.length, value, HEADER_BYTES);
      return value;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Empty if it is damaged, or under none of these keys. */
  public Optional<byte[]> decrypt(byte[] value) {
    String id = idOf(value);
    Key key = keys.stream().filter(one -> one.id().equals(id)).findFirst().orElse(null);
    if (key == null || value.length < HEADER_BYTES + TAG_BYTES) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          cipher(Cipher.DECRYPT_MODE, key, Arrays.copyOf(value, HEADER_BYTES))
              .doFinal(value, HEADER_BYTES, value.length - HEADER_BYTES));
    } catch (AEADBadTagException damaged) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Each value has its own key: a busy route would soon pass GCM's 2^32 random nonces for one. */
  private static Cipher cipher(int mode, Key key, byte[] header) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(copy(key.encryption()).doFinal(header), "AES"),
        new GCMParameterSpec(8 * TAG_BYTES, header, LABEL_BYTES, NONCE_BYTES));
    return cipher;
  }

  private static Mac mac(byte[] key) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      // This hashes the key's block now, and so spares each copy that work.
      mac.update(new byte[0]);
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Mac copy(Mac mac) {
    try {
      return (Mac) mac.clone();
    } catch (CloneNotSupportedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Keyring ring && ring.toString().equals(toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return String.join(", ", keys.stream().map(Key::id).toList());
  }
}
