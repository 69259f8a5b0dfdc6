package dev.turnout.capture.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.connections.Keyring;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Encrypts an attempt's calls and answers for the journal, whose column holds text. */
public final class RecordingCipher {
  private static final String PREFIX = "encrypted:";

  private RecordingCipher() {}

  /** Without keys the JSON stays plain. */
  public static String encrypt(@Nullable Keyring keys, String json) {
    return keys == null
        ? json
        : PREFIX + Base64.getEncoder().encodeToString(keys.encrypt(json.getBytes(UTF_8)));
  }

  /** Fails as a journal that cannot be read does, so that the message is not compared. */
  static String decrypt(@Nullable Keyring keys, String stored) throws SQLException {
    if (!stored.startsWith(PREFIX)) {
      return stored;
    }
    return new String(
        Optional.ofNullable(keys)
            .flatMap(ring -> decode(stored).flatMap(ring::decrypt))
            .orElseThrow(
                () ->
                    new SQLException(
                        "The recorded calls are encrypted with another key; give the live side and the shadow the same TURNOUT_CAPTURE_KEY, and the router that as `capture.key`.")),
        UTF_8);
  }

  /** Why a recording is not as these keys would have it, if it is not. */
  public static Optional<String> problem(Keyring keys, String stored) {
    if (!stored.startsWith(PREFIX)) {
      return Optional.of("is not encrypted");
    }
    return decode(stored).flatMap(keys::decrypt).isPresent()
        ? Optional.empty()
        : Optional.of("is encrypted with another key");
  }

  private static Optional<byte[]> decode(String stored) {
    try {
      return Optional.of(Base64.getDecoder().decode(stored.substring(PREFIX.length())));
    } catch (IllegalArgumentException damaged) {
      return Optional.empty();
    }
  }
}
