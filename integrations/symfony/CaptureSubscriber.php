<?php

namespace App\Turnout;

use Symfony\Component\EventDispatcher\EventSubscriberInterface;
use Symfony\Component\Mailer\Event\MessageEvent as MailEvent;
use Symfony\Component\Mailer\Messenger\SendEmailMessage;
use Symfony\Component\Messenger\Event\SendMessageToTransportsEvent;
use Symfony\Component\Mime\Address;
use Symfony\Component\Mime\Email;
use Symfony\Component\Notifier\Event\MessageEvent as NotifierEvent;
use Symfony\Component\Notifier\Message\MessageInterface as Notification;

/** Tells Capture of the mail, notifications and messages that a handler sends. */
final class CaptureSubscriber implements EventSubscriberInterface
{
    /** With a bus, each is announced when it is queued, and again if it is then sent at once. */
    private ?string $queued = null;

    public static function getSubscribedEvents(): array
    {
        return [
            MailEvent::class => ['mail', -1000],
            NotifierEvent::class => ['notification', -1000],
            SendMessageToTransportsEvent::class => ['message', -1000],
        ];
    }

    public function mail(MailEvent $event): void
    {
        $mail = $event->getMessage();
        $join = fn (array $addresses) => implode(', ', array_map(fn (Address $address) => $address->getAddress(), $addresses));
        $this->sent('mail', $event->isQueued(), fn () => $mail instanceof Email
            ? ['to' => $join($mail->getTo()), 'cc' => $join($mail->getCc()), 'bcc' => $join($mail->getBcc()), 'subject' => $mail->getSubject()]
            : []);
    }

    public function notification(NotifierEvent $event): void
    {
        $message = $event->getMessage();
        $this->sent('notification', $event->isQueued(), fn () => ['to' => $message->getRecipientId(), 'subject' => $message->getSubject()]);
    }

    public function message(SendMessageToTransportsEvent $event): void
    {
        $message = $event->getEnvelope()->getMessage();
        if ($message instanceof SendEmailMessage || $message instanceof Notification) {
            $this->queued = null;
        } else {
            Capture::effect('job', fn () => ['class' => get_class($message), 'data' => Capture::properties($message)]);
        }
    }

    private function sent(string $type, bool $queued, callable $fields): void
    {
        if ($queued || $this->queued !== $type) {
            Capture::effect($type, $fields);
        }
        $this->queued = $queued ? $type : null;
    }
}
