package dev.turnout.comparator.evidence.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Reads an outcome's {@code rows}, leaving every number's digits as they were written. */
public final class ReportedRows {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private ReportedRows() {}

  /** Called with the parser on a row's first token, and leaves it on the row's last. */
  private interface Visitor {
    void visit(String table, JsonParser json) throws IOException;
  }

  /** A table holds a list of rows, or one row. */
  private static void forEach(byte[] rows, Visitor visitor) {
    try (JsonParser json = JSON.createParser(rows)) {
      json.nextToken();
      for (String table = json.nextFieldName(); table != null; table = json.nextFieldName()) {
        JsonToken value = json.nextToken();
        if (value == JsonToken.START_OBJECT) {
          visitor.visit(table, json);
        }
        while (value == JsonToken.START_ARRAY && json.nextToken() != JsonToken.END_ARRAY) {
          visitor.visit(table, json);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void of(byte[] rows, String wanted, Consumer<String> each) {
    forEach(
        rows,
        (table, json) -> {
          if (table.equals(wanted)) {
            each.accept(row(json, rows));
          } else {
            json.skipChildren();
          }
        });
  }

  static Map<String, Integer> countByTable(byte[] rows) {
    Map<String, Integer> counts = new HashMap<>();
    forEach(
        rows,
        (table, json) -> {
          counts.merge(table, 1, Integer::sum);
          json.skipChildren();
        });
    return counts;
  }

  /** Rewrites rows as effects whose types are the tables, so that the same code compares both. */
  static String asEffects(byte[] rows, Set<String> leftOut) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(text)) {
      out.writeStartArray();
      forEach(
          rows,
          (table, json) -> {
            if (!leftOut.contains(table) && json.isExpectedStartObjectToken()) {
              out.writeStartObject();
              out.writeStringField("type", table);
              copyColumns(json, rows, out);
              out.writeEndObject();
            }
            json.skipChildren();
          });
      out.writeEndArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void copyColumns(JsonParser json, byte[] rows, JsonGenerator out)
      throws IOException {
    for (String column = json.nextFieldName(); column != null; column = json.nextFieldName()) {
      // An effect gives these two names a meaning that a row's column does not have.
      out.writeFieldName(
          column.equals("type") || column.equals("idempotency_key") ? column + "_" : column);
      if (json.nextToken().isStructStart()) {
        out.writeRawValue(row(json, rows));
      } else if (json.currentToken() == JsonToken.VALUE_STRING) {
        out.writeString(json.getText());
      } else {
        out.writeRawValue(json.getText());
      }
    }
  }

  /** Rewrites rows or effects as standard JSON: NaN and Infinity become strings, digits stay. */
  public static String strict(byte[] reported) {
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
