package library;

/** Works out what a member owes for overdue loans. */
public class LateFees {
    private final int centsPerDay;

    public LateFees(int centsPerDay) {
        this.centsPerDay = centsPerDay;
    }

    public int total(int[] daysOverdue) {
        int cents = 0;
        for (int i = 0; i <= daysOverdue.length; i++) {
            cents += daysOverdue[i] * centsPerDay;
        }
        return cents;
    }
}
