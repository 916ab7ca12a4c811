package library;

/** Checks the thirteen digits of an ISBN. */
public final class Isbn {
    private Isbn() {}

    public static boolean isValid(String isbn) {
        String digits = isbn.replace("-", "");
        int sum = 0;
        for (int i = 0; i < digits.length(); i++) {
            sum += Character.digit(digits.charAt(i), 10) * (i % 2 == 0 ? 1 : 3);
        }
        return digits.length() == 13 && sum % 10 == 0;
    }
}
