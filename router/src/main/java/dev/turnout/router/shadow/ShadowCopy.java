package dev.turnout.router.shadow;

import dev.turnout.messages.Message;
import dev.turnout.messages.RoutedMessage;

/** A message on its way to the shadow, with the ledger entry of its original. */
public record ShadowCopy(Message message, RoutedMessage original) {}
