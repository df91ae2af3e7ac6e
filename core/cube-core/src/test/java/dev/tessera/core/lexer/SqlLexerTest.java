package dev.tessera.core.lexer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tessera.core.SpecificCode;
import dev.tessera.core.TesseraException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlLexerTest {
    private static List<String> tokens(SqlLexer lexer) {
        List<String> tokens = new ArrayList<>();
        while (!lexer.atEnd()) {
            tokens.add(lexer.kind() + " " + lexer.take());
        }
        return tokens;
    }

    @Test
    void readsEachKindOfToken() {
        assertThat(tokens(new SqlLexer("Né$1 \"A\"\"b\"/* ' */`c` 'it''s' E'it\\'s\\n' -- \"\n1.5e3 $12 $1x !~~*::?")))
                .containsExactly(
                        "WORD né$1",
                        "QUOTED_NAME A\"b",
                        "QUOTED_NAME c",
                        "STRING it's",
                        "STRING it's\n",
                        "NUMBER 1.5e3",
                        "PARAMETER $12",
                        "WORD $1x",
                        "SYMBOL !~~*",
                        "SYMBOL ::",
                        "SYMBOL ?");
    }

    @Test
    void inHiveBothQuotesMakeStringsWithEscapes() {
        assertThat(tokens(SqlLexer.ofHive("'it\\'s' \"a\\\"\\t\\%\" `b\\`")))
                .containsExactly("STRING it's", "STRING a\"\t\\%", "QUOTED_NAME b\\");
    }

    @Test
    void anOpenQuoteIsASyntaxErrorOnlyForThoseWhoTakeIt() {
        SqlLexer lexer = new SqlLexer("a E'b\\");
        lexer.advance();
        assertThat(lexer.kind()).isEqualTo(SqlLexer.Kind.UNCLOSED);
        assertThat(lexer.text()).isEqualTo("E'b\\");
        assertThatThrownBy(lexer::take)
                .hasMessage("Syntax error: a ' is not closed")
                .isInstanceOfSatisfying(
                        TesseraException.class,
                        e -> assertThat(e.specificCode()).isEqualTo(SpecificCode.SYNTAX_ERROR));
    }

    @Test
    void acceptsAllTheTokensOrNone() {
        SqlLexer lexer = new SqlLexer("GROUP by x");
        assertThat(lexer.accept("group", "all")).isFalse();
        assertThat(lexer.accept("group", "by")).isTrue();
        assertThat(lexer.rest()).isEqualTo("x");
    }
}
