package dev.turnout.store.blocks;

/**
 * Packed {@link BlockEntry entries}, with the earliest and latest of their times in milliseconds.
 */
public record Block(long firstAt, long lastAt, byte[] data) {}
