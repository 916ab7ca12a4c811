package lending;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
class ApplicationTest {
    @Autowired Loans loans;
    @Autowired Fees fees;

    @Test
    void remindsOfLateLoans() {
        for (int days : new int[] {3, 14, 15, 30}) {
            loans.add(new Loan("book " + days, days));
        }
        assertEquals(List.of(new Reminder("book 15", 1), new Reminder("book 30", 16)), fees.due());
    }
}
