package dev.turnout.brokers.kafka.internal;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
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
import org.apache.kafka.common.KafkaException;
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
public final class NoAutoCreateMetadata extends ProducerMetadata {
  private NoAutoCreateMetadata(ProducerConfig config) {
    super(
        config.getLong(ProducerConfig.RETRY_BACKOFF_MS_CONFIG),
        config.getLong(ProducerConfig.RETRY_BACKOFF_MAX_MS_CONFIG),
        config.getLong(ProducerConfig.METADATA_MAX_AGE_CONFIG),
        config.getLong(ProducerConfig.METADATA_MAX_IDLE_CONFIG),
        new LogContext(),
        new ClusterResourceListeners());
  }

  public static Producer<byte[], byte[]> producer(Map<String, Object> properties) {
    Map<String, Object> all = new HashMap<>(properties);
    all.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    all.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    ProducerConfig config = new ProducerConfig(all);
    NoAutoCreateMetadata metadata = new NoAutoCreateMetadata(config);
    ClientUtils.maybeBootstrapMetadataSynchronously(
        config, config.getList(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG), metadata);
    try {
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
      @SuppressWarnings("unchecked")
      Producer<byte[], byte[]> producer =
          (Producer<byte[], byte[]>)
              constructor.newInstance(
                  config, null, null, metadata, null, null, new ApiVersions(), Time.SYSTEM);
      return producer;
    } catch (InvocationTargetException e) {
      throw new KafkaException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Turnout was built for another version of kafka-clients", e);
    }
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
