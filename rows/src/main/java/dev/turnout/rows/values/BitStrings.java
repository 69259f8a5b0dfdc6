package dev.turnout.rows.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares a BIT value with the forms that drivers give: digits, a number, a boolean or bytes. */
final class BitStrings {
  private static final Pattern DIGITS = Pattern.compile("(?:0b|[bB]')?([01]+)'?");

  private BitStrings() {}

  static BigInteger number(Value.Bits bits) {
    return new BigInteger("0" + bits.digits(), 2);
  }

  static boolean equal(Value.Bits bits, Value other) {
    BigInteger number = number(bits);
    if (other instanceof Value.Bits those) {
      // Where the width varies from row to row, it is part of the value.
      return (bits.varying() && those.varying())
          ? bits.equals(those)
          : number.equals(number(those));
    } else if (other instanceof Value.Binary binary) {
      return number.equals(new BigInteger(1, binary.bytes()));
    } else if (other instanceof Value.Text text) {
      return equalsText(bits, number, text);
    }
    return number.toString().equals(ValueText.plain(other));
  }

  private static boolean equalsText(Value.Bits bits, BigInteger number, Value.Text value) {
    String text = value.text();
    Matcher digits = DIGITS.matcher(text);
    // "10" is two if it has the column's width, and otherwise ten.
    if (digits.matches() && (text.length() == bits.digits().length() || digits.start(1) > 0)) {
      return number.equals(new BigInteger(digits.group(1), 2));
    } else if (text.isEmpty() || bits.varying()) {
      return text.equals(bits.digits());
    }
    BigDecimal decimal = ValueParser.number(value);
    if (decimal != null) {
      return decimal.compareTo(new BigDecimal(number)) == 0;
    }
    Boolean truth = bits.digits().length() == 1 ? ValueParser.truth(value) : null;
    if (truth != null) {
      return truth == number.testBit(0);
    }
    return text.length() == (bits.digits().length() + Byte.SIZE - 1) / Byte.SIZE
        && ISO_8859_1.newEncoder().canEncode(text)
        && number.equals(new BigInteger(1, text.getBytes(ISO_8859_1)));
  }
}
