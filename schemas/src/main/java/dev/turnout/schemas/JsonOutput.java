package dev.turnout.schemas;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.turnout.messages.MessageLimits;
import dev.turnout.messages.encoding.UnreadableException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;

/** The JSON that one value is decoded into, within the limits of a message. */
final class JsonOutput {
  private static final JsonFactory JSON = new JsonFactory();

  /** Printing a number takes more than linear time, and a consumer's parser would refuse it. */
  private static final int MOST_DECIMAL_BYTES = 256;

  private static final int LARGEST_SCALE = 400;

  interface Writing {
    void to(JsonOutput output) throws IOException;
  }

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
  private final JsonGenerator out;

  private JsonOutput() throws IOException {
    out = JSON.createGenerator(bytes);
  }

  /** Throws {@link UnreadableException}, whatever way a library refuses the data. */
  static byte[] of(Writing writing) {
    try {
      JsonOutput output = new JsonOutput();
      writing.to(output);
      output.out.close();
      return output.bytes.toByteArray();
    } catch (UnreadableException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw UnreadableException.malformed();
    }
  }

  /** Call it for each value. A few bytes can stand for billions of empty elements. */
  JsonGenerator next() {
    if (bytes.size() > MessageLimits.BODY_BYTES
        || out.getOutputContext().getNestingDepth() > MessageLimits.DEPTH) {
      throw UnreadableException.tooLarge();
    }
    return out;
  }

  /**
   * @param unscaled in two's complement, with the highest byte first
   */
  void decimal(byte[] unscaled, int scale) throws IOException {
    if (unscaled.length > MOST_DECIMAL_BYTES || Math.abs((long) scale) > LARGEST_SCALE) {
      throw UnreadableException.malformed();
    }
    BigInteger digits = unscaled.length == 0 ? BigInteger.ZERO : new BigInteger(unscaled);
    out.writeNumber(new BigDecimal(digits, scale).toPlainString());
  }
}
