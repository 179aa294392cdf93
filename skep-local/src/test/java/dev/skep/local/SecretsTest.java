package dev.skep.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skep.jobs.Secrets;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            q1 p@ß/w                           | q1 p@ß/w
            q1 p@ß/w                           | q1+p%40%C3%9F%2Fw
            q1 p@ß/w                           | q1%20p@%c3%9f/w
            q1 p@ß/w                           | q1%2520p%2540ß\\/w
            q2%40x%26y                         | q2@x&y
            q3'a"b\\c                          | q3''a"b\\c
            q3'a"b\\c                          | q3'a\\"b\\\\c
            q4%zz                              | q4%25zz
            jdbc:mysql://me:q5%21word@db/shop  | q5!word
            jdbc:x://db?user=me&password=q6wrd | q6wrd
            Module required password="q7word"; | q7word
            """)
    void aSecretIsHiddenInEachSpelling(String secret, String spelling) {
        Secrets.remember(secret);

        assertThat(Secrets.hide("at <" + spelling + ">")).isEqualTo("at <******>");
    }

    @Test
    void aStreamHidesASecretThatComesInPiecesOrHasLines() {
        Secrets.remember("q8first\nq8second");
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream out = SecretMaskingStream.around(log);

        out.print("键 q8fi");
        out.flush();
        out.print("rst\nq8");
        out.println("second.");

        assertThat(log.toString(UTF_8)).isEqualTo("键 ******\n******.\n");
    }

    @Test
    void aShortTypedPasswordIsHiddenOnlyWithItsUrl() {
        Secrets.rememberTyped("jdbc:x://db?pwd=q9word");
        Secrets.rememberTyped("jdbc:x://db?pwd=q10words");

        assertThat(Secrets.hide("q9word, q10words, jdbc:x://db?pwd=q9word")).isEqualTo("q9word, ******, ******");
    }
}
