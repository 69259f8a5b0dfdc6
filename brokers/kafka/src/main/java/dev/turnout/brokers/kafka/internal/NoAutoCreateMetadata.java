package dev.turnout.brokers.kafka.internal;

import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.KafkaClient;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.internals.ProducerInterceptors;
import org.apache.kafka.clients.producer.internals.ProducerMetadata;
import org.apache.kafka.common.internals.ClusterResourceListeners;
import org.apache.kafka.common.requests.MetadataRequest;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * Producer metadata that never asks the broker to create a topic. The standard producer always asks
 * and has no setting against it, so a destination deleted mid-run would come back with default
 * partitions and retention.
 */
final class NoAutoCreateMetadata extends ProducerMetadata {
  private NoAutoCreateMetadata(ProducerConfig config) {
    super(
        config.getLong(ProducerConfig.RETRY_BACKOFF_MS_CONFIG),
        config.getLong(ProducerConfig.RETRY_BACKOFF_MAX_MS_CONFIG),
        config.getLong(ProducerConfig.METADATA_MAX_AGE_CONFIG),
        config.getLong(ProducerConfig.METADATA_MAX_IDLE_CONFIG),
        new LogContext(),
        new ClusterResourceListeners());
    ClientUtils.maybeBootstrapMetadataSynchronously(
        config, config.getList(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG), this);
  }

  @SuppressWarnings("unchecked")
  static Producer<byte[], byte[]> producer(Map<String, Object> properties)
      throws ReflectiveOperationException {
    ProducerConfig config = config(properties);
    ProducerMetadata metadata = new NoAutoCreateMetadata(config);
    return (Producer<byte[], byte[]>)
        producerConstructor()
            .newInstance(config, null, null, metadata, null, null, new ApiVersions(), Time.SYSTEM);
  }

  /** Whether both kinds of request forbid creation. Nothing connects to the address. */
  static boolean works() throws NoSuchMethodException {
    producerConstructor();
    NoAutoCreateMetadata metadata =
        new NoAutoCreateMetadata(config(Map.of("bootstrap.servers", "127.0.0.1:9092")));
    return !metadata.newMetadataRequestBuilder().build().allowAutoTopicCreation()
        && !metadata.newMetadataRequestBuilderForNewTopics().build().allowAutoTopicCreation();
  }

  private static ProducerConfig config(Map<String, Object> properties) {
    Map<String, Object> all = new HashMap<>(properties);
    all.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    all.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    return new ProducerConfig(all);
  }

  private static Constructor<?> producerConstructor() throws NoSuchMethodException {
    Constructor<?> constructor =
        KafkaProducer.class.getDeclaredConstructor(
            ProducerConfig.class,
            Serializer.class,
            Serializer.class,
            ProducerMetadata.class,
            KafkaClient.class,
            ProducerInterceptors.class,
            ApiVersions.class,
            Time.class);
    constructor.setAccessible(true);
    return constructor;
  }

  @Override
  public synchronized MetadataRequest.Builder newMetadataRequestBuilder() {
    return new MetadataRequest.Builder(super.newMetadataRequestBuilder().topics(), false);
  }

  @Override
  public synchronized MetadataRequest.Builder newMetadataRequestBuilderForNewTopics() {
    return new MetadataRequest.Builder(
        super.newMetadataRequestBuilderForNewTopics().topics(), false);
  }
}
