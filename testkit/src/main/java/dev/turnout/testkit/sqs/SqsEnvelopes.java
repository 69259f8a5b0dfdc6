package dev.turnout.testkit.sqs;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.sqs.model.MessageAttributeValue;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeName;

/** An attribute of each type, and on a FIFO queue the group. */
record SqsEnvelopes(SqsFixture sqs) implements EnvelopeClient {
  private static Map<String, MessageAttributeValue> attributes(TestMessage sample) {
    return Map.of(
        "text",
        MessageAttributeValue.builder().dataType("String").stringValue(sample.id()).build(),
        "number",
        MessageAttributeValue.builder().dataType("Number.int").stringValue(sample.key()).build(),
        "bytes",
        MessageAttributeValue.builder()
            .dataType("Binary")
            .binaryValue(SdkBytes.fromByteArray(new byte[] {0, -1}))
            .build());
  }

  @Override
  public String sentWith(TestMessage sample) {
    return describe(sqs.entry(sample).build().messageGroupId(), attributes(sample));
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    sqs.send(
        queue,
        samples.stream()
            .map(sample -> sqs.entry(sample).messageAttributes(attributes(sample)))
            .toList());
  }

  @Override
  public List<Opened> take(String queue) {
    return sqs.takeMessages(queue).stream()
        .map(
            got ->
                new Opened(
                    got.body(),
                    describe(
                        got.attributes().get(MessageSystemAttributeName.MESSAGE_GROUP_ID),
                        got.messageAttributes())))
        .toList();
  }

  private static String describe(
      @Nullable String group, Map<String, MessageAttributeValue> attributes) {
    Map<String, String> typed = new TreeMap<>();
    attributes.forEach(
        (name, value) ->
            typed.put(
                name,
                value.dataType()
                    + " "
                    + requireNonNullElse(value.stringValue(), value.binaryValue())));
    typed.remove(SHADOW_MARK);
    return "group " + group + ", attributes " + typed;
  }
}
