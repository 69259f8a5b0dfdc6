package dev.turnout.connections;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.interfaces.RSAKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Reads certificates and keys from PEM files, which may hold both, with any text around them. */
final class PemFiles {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);
  private static final int DER_OCTETS = 0x04;
  private static final int DER_SEQUENCE = 0x30;

  private PemFiles() {}

  static List<Certificate> certificates(Path file) {
    List<Certificate> certificates = new ArrayList<>();
    for (MatchResult block : blocks(file, "CERTIFICATE")) {
      try {
        certificates.add(
            CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(decode(block))));
      } catch (CertificateException | IllegalArgumentException e) {
        throw new ConfigException("The TLS file " + file + " holds a damaged certificate.", e);
      }
    }
    return certificates;
  }

  static PrivateKey privateKey(Path file, Certificate certificate) {
    MatchResult block = blocks(file, "PRIVATE KEY").get(0);
    if (block.group().contains("ENCRYPTED")) {
      throw new ConfigException(
          "The TLS key " + file + " has a passphrase; remove it with `openssl pkey`.");
    }
    try {
      byte[] key = decode(block);
      byte[] pkcs8 = block.group(1).equals("PRIVATE KEY") ? key : wrap(key, certificate);
      PrivateKey parsed =
          KeyFactory.getInstance(certificate.getPublicKey().getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
      requirePair(parsed, certificate);
      return parsed;
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new ConfigException(
          "The TLS key " + file + " is damaged or does not belong to the certificate.", e);
    }
  }

  /** Checks that the key fits the certificate. A wrong key would only show as failed handshakes. */
  private static void requirePair(PrivateKey key, Certificate certificate)
      throws GeneralSecurityException {
    boolean paired;
    if (key instanceof RSAKey own && certificate.getPublicKey() instanceof RSAKey shown) {
      paired = own.getModulus().equals(shown.getModulus());
    } else {
      Signature signature =
          Signature.getInstance(
              key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : key.getAlgorithm());
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(certificate.getPublicKey());
      paired = signature.verify(signed);
    }
    if (!paired) {
      throw new InvalidKeyException("not the certificate's key");
    }
  }

  private static List<MatchResult> blocks(Path file, String label) {
    String text;
    try {
      text = Files.readString(file, ISO_8859_1);
    } catch (IOException e) {
      String problem = e instanceof NoSuchFileException ? "does not exist" : "cannot be read";
      throw new ConfigException("The TLS file " + file + " " + problem + ".", e);
    }
    List<MatchResult> blocks =
        BLOCK.matcher(text).results().filter(block -> block.group(1).endsWith(label)).toList();
    if (blocks.isEmpty()) {
      throw new ConfigException(
          "The TLS file %s has no BEGIN %s line; it must be in PEM form.".formatted(file, label));
    }
    return blocks;
  }

  private static byte[] decode(MatchResult block) {
    return Base64.getMimeDecoder().decode(block.group(2));
  }

  /**
   * The JDK reads only PKCS#8. An "RSA PRIVATE KEY" or "EC PRIVATE KEY" is the inner part of that,
   * and lacks only the algorithm's identifier, with which the certificate's public key begins.
   */
  private static byte[] wrap(byte[] key, Certificate certificate) {
    byte[] publicKey = certificate.getPublicKey().getEncoded();
    int start = publicKey[1] < 0 ? 2 + (publicKey[1] & 0x7f) : 2;
    ByteArrayOutputStream fields = new ByteArrayOutputStream();
    fields.writeBytes(new byte[] {0x02, 1, 0}); // version 0
    fields.write(publicKey, start, 2 + publicKey[start + 1]);
    fields.writeBytes(der(DER_OCTETS, key));
    return der(DER_SEQUENCE, fields.toByteArray());
  }

  private static byte[] der(int tag, byte[] content) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(tag);
    if (content.length > 0xff) {
      out.write(0x82);
      out.write(content.length >> 8);
    } else if (content.length > 0x7f) {
      out.write(0x81);
    }
    out.write(content.length);
    out.writeBytes(content);
    return out.toByteArray();
  }
}
