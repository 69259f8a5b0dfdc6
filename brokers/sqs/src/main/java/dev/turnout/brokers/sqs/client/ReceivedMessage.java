package dev.turnout.brokers.sqs.client;

/** A received message, and the receipt handle by which it is deleted or kept hidden. */
public record ReceivedMessage(SqsMessage message, String handle) {}
