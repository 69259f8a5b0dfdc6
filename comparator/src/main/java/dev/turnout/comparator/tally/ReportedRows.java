package dev.turnout.comparator.tally;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/** Cuts one table's rows out of an outcome's {@code rows}, leaving their text as it was written. */
final class ReportedRows {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private ReportedRows() {}

  /** A table holds a list of rows, or one row. */
  static void of(byte[] rows, String table, Consumer<String> each) {
    try (JsonParser json = JSON.createParser(rows)) {
      json.nextToken();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        JsonToken value = json.nextToken();
        if (name.equals(table) && value == JsonToken.START_OBJECT) {
          each.accept(row(json, rows));
        } else if (name.equals(table) && value == JsonToken.START_ARRAY) {
          while (json.nextToken() != JsonToken.END_ARRAY) {
            each.accept(row(json, rows));
          }
        } else {
          json.skipChildren();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Rows or effects for any JSON parser: NaN and Infinity become text, and numbers keep their
   * digits.
   */
  static String strict(byte[] reported) {
    StringWriter text = new StringWriter();
    try (JsonParser json = JSON.createParser(reported);
        JsonGenerator out = JSON.createGenerator(text)) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        if (!token.isNumeric()) {
          out.copyCurrentEvent(json);
        } else if (Character.isDigit(json.getText().charAt(json.getTextLength() - 1))) {
          out.writeNumber(json.getText());
        } else {
          out.writeString(json.getText());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static String row(JsonParser json, byte[] rows) throws IOException {
    int from = (int) json.currentTokenLocation().getByteOffset();
    json.skipChildren().finishToken();
    return new String(rows, from, (int) json.currentLocation().getByteOffset() - from, UTF_8);
  }
}
