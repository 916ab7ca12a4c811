package lending;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FeesTest {
    @ParameterizedTest
    @CsvSource({"0, 0", "3, 90", "7, 210", "40, 500"})
    void growsUpToTheCap(int days, int cents) {
        Rates rates = mock(Rates.class);
        when(rates.centsADay()).thenReturn(30);
        assertEquals(cents, new Fees(null, rates, null).fee(days));
    }

    @Test
    void isSetUpByTheBuild() {
        assertEquals("north EUR", System.getProperty("lending.branch") + " " + System.getenv("LENDING_CURRENCY"));
    }

    @Test
    @Tag("nightly")
    void isLeftOutByTheBuild() {
        fail();
    }
}
