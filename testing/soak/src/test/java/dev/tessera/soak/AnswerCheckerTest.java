package dev.tessera.soak;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnswerCheckerTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "[[0,5,10,4,1], [1,1,0,0,1], [-1,6,0,0,2]]", // went back
                "[[0,7,20,5,2], [1,1,0,0,1], [-1,8,0,0,3]]", // one event twice
                "[[0,6,16,6,2], [1,1,0,0,1], [-1,7,0,0,3]]", // one event skipped
                "[[0,6,15,5,3], [1,1,0,0,1], [-1,7,0,0,4]]", // a buyer with two ids
                "[[0,6,15,5,2], [1,1,0,0,1], [-1,7,0,0,2]]", // two buyers with one id
                "[[0,11,55,10,3], [1,1,0,0,1], [-1,12,0,0,4]]" // more than was sent
            })
    void refusesWhatCommittedDataCannotGive(String rows) throws IOException {
        ObjectMapper json = new ObjectMapper();
        AnswerChecker checker = new AnswerChecker();
        checker.check(json.readTree("[[0,6,15,5,2], [1,1,0,0,1], [-1,7,0,0,3]]"), 10);

        assertThatThrownBy(() -> checker.check(json.readTree(rows), 10)).hasMessageStartingWith("Wrong answer");
    }
}
