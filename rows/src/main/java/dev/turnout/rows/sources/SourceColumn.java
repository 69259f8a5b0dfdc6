package dev.turnout.rows.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.rows.values.ExactJson;
import dev.turnout.rows.values.Intervals;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.postgresql.util.ByteConverter;

/**
 * A column of one side's table or query, and how to decode its values.
 *
 * @param select the SQL expression that gives its values in its encoding
 * @param digits how many digits of a second it can hold
 * @param zone for times that name none
 */
public record SourceColumn(String name, String select, Encoding encoding, int digits, ZoneId zone) {
  public static final SourceColumn ABSENT =
      new SourceColumn("", "NULL", Encoding.ABSENT, 0, ZoneOffset.UTC);

  private static final LocalDateTime PG_EPOCH = LocalDateTime.of(2000, 1, 1, 0, 0);

  public static String names(List<SourceColumn> columns) {
    return columns.stream().map(SourceColumn::name).collect(Collectors.joining(", "));
  }

  /** Whether the same bytes are the same value in both columns. */
  public boolean readsLike(SourceColumn other) {
    if (encoding == Encoding.ABSENT || other.encoding == Encoding.ABSENT) {
      return true;
    }
    return encoding == other.encoding
        && digits == other.digits
        && (encoding.isNumber() || zone.equals(other.zone));
  }

  Value decode(byte[] row, int at, int length) {
    return decode(encoding, row, at, length);
  }

  private Value decode(Encoding as, byte[] row, int at, int length) {
    return switch (as) {
      case ABSENT -> Value.NULL;
      case TEXT, DATE_TEXT -> text(row, at, length);
      case BINARY -> new Value.Binary(Arrays.copyOfRange(row, at, at + length));
      case DECIMAL_TEXT -> decimal(string(row, at, length));
      case FLOAT_TEXT ->
          decimal(NumberOutput.toString((float) Double.parseDouble(string(row, at, length)), true));
      case SPAN_TEXT -> span(string(row, at, length));
      case BIT_TEXT, VARBIT_TEXT ->
          new Value.Bits(string(row, at, length), as == Encoding.VARBIT_TEXT);
      case ARRAY, TIME_ARRAY, SPAN_ARRAY, BIT_ARRAY -> json(row, at, length, this::item);
      case LOCAL_TIME_TEXT -> time(string(row, at, length), zone);
      case UTC_TIME_TEXT -> time(string(row, at, length), ZoneOffset.UTC);
      case JSON_TEXT -> json(row, at, length, tree -> new Value.Json(tree, zone));
      case UUID_TEXT -> new Value.Uuid(string(row, at, length));
      case PG_INT8 -> new Value.Num(BigDecimal.valueOf(ByteConverter.int8(row, at)));
      case PG_NUMERIC -> {
        Number number = ByteConverter.numeric(row, at, length);
        yield number instanceof BigDecimal exact
            ? new Value.Num(exact)
            : new Value.Text(number.toString(), zone);
      }
      case PG_BOOL -> new Value.Bool(row[at] != 0);
      case PG_TIMESTAMP -> time(ByteConverter.int8(row, at), zone);
      case PG_TIMESTAMPTZ -> time(ByteConverter.int8(row, at), ZoneOffset.UTC);
      case TAGGED -> decode(SqliteSource.TAGS.get(row[at]), row, at + 1, length - 1);
      case REPORTED -> json(row, at, length, tree -> ExactJson.value(tree, zone));
    };
  }

  /** What cannot be parsed is compared as text. */
  private Value json(byte[] row, int at, int length, Function<JsonNode, Value> toValue) {
    JsonNode tree = ExactJson.parse(string(row, at, length));
    return tree == null ? text(row, at, length) : toValue.apply(tree);
  }

  private Value item(JsonNode node) {
    if (node.isArray()) {
      return new Value.Array(node, node.valueStream().map(this::item).toList());
    } else if (!node.isTextual()) {
      return ExactJson.value(node, zone);
    }
    return switch (encoding) {
      case TIME_ARRAY -> time(node.textValue(), zone);
      case SPAN_ARRAY -> span(node.textValue());
      case BIT_ARRAY -> new Value.Bits(node.textValue(), false);
      default -> new Value.Text(node.textValue(), zone);
    };
  }

  /** An infinite interval stays text. */
  private Value span(String text) {
    Value plain = new Value.Text(text, zone);
    Value span = Intervals.of(plain);
    return span == null ? plain : span;
  }

  private static String string(byte[] row, int at, int length) {
    return new String(row, at, length, UTF_8);
  }

  /** Invalid UTF-8 stays binary, since decoding would make different bytes look equal. */
  private Value text(byte[] row, int at, int length) {
    String text = string(row, at, length);
    return text.indexOf('\uFFFD') < 0
            || Arrays.equals(text.getBytes(UTF_8), Arrays.copyOfRange(row, at, at + length))
        ? new Value.Text(text, zone)
        : decode(Encoding.BINARY, row, at, length);
  }

  private Value decimal(String text) {
    return text.equals("NaN") || text.endsWith("Infinity")
        ? new Value.Text(text, zone)
        : new Value.Num(new BigDecimal(text));
  }

  /** MySQL's zero date is no instant, and stays text. */
  private Value time(String text, ZoneId in) {
    Value time = ValueParser.time(text, in, digits);
    return time != null ? time : new Value.Text(text.replaceFirst("\\.0+$", ""), in);
  }

  private Value time(long micros, ZoneId in) {
    if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
      return new Value.Text(micros > 0 ? "infinity" : "-infinity", in);
    }
    LocalDateTime local = PG_EPOCH.plus(micros, ChronoUnit.MICROS);
    Value time = ValueParser.time(local, in, digits);
    return time != null
        ? time
        : new Value.Text(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local).replace('T', ' '), in);
  }
}
