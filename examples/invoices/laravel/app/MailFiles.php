<?php

namespace App;

use Illuminate\Mail\Transport\Transport;

/** Stands in for a mail server: each email becomes a file in mail/. */
final class MailFiles extends Transport
{
    public function send(\Swift_Mime_SimpleMessage $message, &$failedRecipients = null): int
    {
        is_dir('mail') || @mkdir('mail');
        file_put_contents(
            'mail/'.bin2hex(random_bytes(16)).'.eml',
            sprintf("To: %s\nSubject: %s\nX-Mailer: PHP\n", array_key_first($message->getTo()), $message->getSubject())
        );

        return 1;
    }
}
