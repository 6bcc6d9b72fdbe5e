"""For each rule about formulas: its name, its reasoning, and the theorem that it cites.

In the reasoning, @field is a field of the rule, and K is the kernel or function of the step.
"""

SCHOENBERG_1938 = "Schoenberg (1938), Metric spaces and completely monotone functions"
SCHOENBERG_1942 = "Schoenberg (1942), Positive definite functions on spheres"
BERG = "Berg, Christensen and Ressel (1984), Harmonic Analysis on Semigroups, chapter 3"
BOCHNER = "Bochner's theorem"

ARGUMENTS = {
    "Sum": ("a sum", "It is the sum of @parts, and a sum of such terms is again one.", None),
    "Product": (
        "Schur's product theorem",
        "It is the product of @parts, and a product of such factors is again one.",
        None,
    ),
    "Multiple": (
        "a positive multiple",
        r"It is $@factor \ge 0$ times $@part$.",
        None,
    ),
    "Constant": ("a constant", "It is the constant $@number$.", None),
    "Separable": (
        "one feature",
        r"With $f(x) = @feature$ it is $f(x) f(y)$, whose forms are squares.",
        None,
    ),
    "Separable, negative type": (
        "one feature",
        r"""With $f(x) = @feature$ it is $f(x) + f(y)$, whose form is 0 whenever the coefficients
        sum to 0.""",
        None,
    ),
    "Weakening": ("a change of sign", "It is minus the function of the step that it uses.", None),
    "Exponential": (
        "Schoenberg's exponential theorem",
        r"It is $e^{-\psi}$, for the $\psi$ of the step that it uses.",
        BERG,
    ),
    "Mixture": (
        "a mixture of exponentials",
        r"""It is $f(\psi)$ for $f(s) = @outer$ and $\psi = @inner$, which stays where $f$ is
        finite. By Bernstein's theorem $f(\psi)$ is a mixture of the kernels $e^{-\lambda \psi}$,
        with weights that are not negative.""",
        BERG,
    ),
    "Mixture, negative type": (
        "a Bernstein function",
        r"""It is $g(\psi)$ for $g(s) = @outer$ and $\psi = @inner$, which stays where $g$ is
        finite. Up to a constant, $g(\psi)$ is a mixture of $\psi$ and the kernels
        $-e^{-\lambda \psi}$, with weights that are not negative.""",
        BERG,
    ),
    "PowerSeries": (
        "a power series",
        r"""It is $f(k)$ for $f(z) = @outer$ and $k = @inner$. The size of $k$ is greatest on the
        diagonal, where the series converges, and each power of $k$ is PSD by Schur's product
        theorem.""",
        None,
    ),
    "Derivative": (
        "a derivative",
        "It is analytic, so the claim is one about its derivative.",
        None,
    ),
    "Anchor": (
        "fixing the constant",
        r"""As $-K$ has negative type, $K(x,y) - K(x,o) - K(o,y) + K(o,o)$ is PSD for every point
        $o$. The last three terms vanish as $o$ goes to $@point$.""",
        BERG,
    ),
    "Anchor, at infinity": (
        "fixing the constant",
        r"""As $-K$ has negative type, balancing any coefficients by many distant points shows that
        $K$ minus its limit at infinity is PSD. That limit is not negative.""",
        None,
    ),
    "Anchor, falling": (
        "fixing the constant",
        "Its derivatives alternate in sign, and it falls to a limit that is not negative.",
        None,
    ),
    "Anchor, rising": (
        "fixing the constant",
        "Its derivative has no negative coefficient, and its value at 0 is not negative.",
        None,
    ),
    "Level": (
        "the limit at infinity",
        """If it had negative type, its limit at infinity minus itself would be PSD, as many
        distant points can balance any coefficients. A PSD function has negative type once its sign
        is changed, and its limit, which is its mean, is finite and not negative.""",
        None,
    ),
    "Average": (
        "an average over scales",
        r"""With $p = @power$ and $g = p f + s f'$, it is $f(s) = \int_0^1 u^{p-1} g(su)\,du$,
        because $s^p f(s)$ tends to 0 with $s$.""",
        None,
    ),
    "Quotient": (
        "a shift of the coefficients",
        "It has a limit at 0, so it has the coefficients of $z$ times itself.",
        None,
    ),
    "Features": (
        "a change of coordinates",
        r"It is $\varphi(r) = @profile$ at the Euclidean distance for which $r^2 = @distance$.",
        None,
    ),
    "Chord": (
        "the chord",
        r"On unit vectors $t = 1 - r^2/2$, so it is the restriction of a kernel in space.",
        None,
    ),
    "Subset": ("a subset", "The one set lies in the other.", None),
    "VaryingScale": (
        "Gneiting's construction",
        r"""It is $\psi^{-n/2} f(D/\psi)$ for $f(s) = @outer$, $\psi = @scale > 0$ and the squared
        distance $D = @distance$ in $n$ dimensions. Now $f$ is a mixture of exponentials, and
        $\psi^{-n/2} e^{-\lambda D/\psi}$ is the integral over $w$ of a plane wave times the PSD
        kernel $e^{-\psi \|w\|^2/(4\lambda)}$.""",
        "Gneiting (2002), Nonseparable, stationary covariance functions for space-time data",
    ),
    "Difference": (
        "a difference of Bernstein functions",
        r"""It is $g(\psi) - g(\psi - k)$ for $g(s) = @outer$, $\psi = @larger$ and
        $\psi - k = @smaller$. So it is a mixture of $k$ and the PSD kernels
        $e^{-\lambda\psi}(e^{\lambda k} - 1)$.""",
        BERG,
    ),
    "Reflection": (
        "the method of images",
        r"""It is $\varphi(|x-y|) \pm \varphi(|x+y|)$ for $\varphi(r) = @profile$. Its forms are
        half those of $\varphi$ on the points and their mirror images, which take the same or the
        opposite coefficients.""",
        None,
    ),
    "Markov": (
        "a Gauss-Markov process",
        r"""It is $f(\min(x,y))\,g(\max(x,y))$ for $f(x) = @rising$ and $g(x) = @falling$. Inside
        the interval $g > 0$, and $h = f/g$ is not negative and never falls. So it is $g(x) g(y)$
        times $\min(h(x), h(y))$, the covariance of Brownian motion.""",
        None,
    ),
    "MixedDerivative": (
        "the mixed derivative",
        r"""For $x \le y$, minus the kernel is $@upper$. Its second differences are the double
        integrals of its mixed derivative, plus the integrals of its kink along the diagonal, which
        is at least $@mass \ge 0$. By Bessel's inequality that much of the kink makes up for as many
        times the projection on the first @terms Legendre polynomials.""",
        None,
    ),
    "HalfCircle": (
        "half a circle",
        "Bent into half a circle, the interval has its distances as arc lengths.",
        None,
    ),
    "Spectrum": (
        "Bochner's theorem",
        r"""It is continuous. Apart from its limit at infinity, its spectral density is
        $$@density$$ which is not negative for any $w > 0$. The checker finds that from its factors,
        from the signs of derivatives, and by ball arithmetic.""",
        BOCHNER,
    ),
    "Spectrum, negative type": (
        "Bochner's theorem",
        r"""It is continuous. Its limit at infinity minus itself has the spectral density
        $$@density$$ which is not negative for any $w > 0$. The checker finds that from its factors,
        from the signs of derivatives, and by ball arithmetic.""",
        BOCHNER,
    ),
    "TruncatedPowers": (
        "Bochner's theorem",
        r"""It is continuous, and a sum of powers of $r$ up to a knot. With the knot at 1, ball
        arithmetic shows that its spectral density is positive up to $w = @frequency$. Beyond that,
        the term from the singularity at 0 exceeds a bound on all the others.""",
        BOCHNER,
    ),
    "Polya": (
        "Pólya's criterion",
        r"""It is continuous, and $g(s) = \psi'(\sqrt{s})$ has derivatives that alternate in sign up
        to the order $\lfloor d/2 \rfloor + 1$, across its knots too. So up to a constant it is a
        mixture of $r$ and of minus Euclid's hats, which are the overlaps of two balls.""",
        "Gneiting (1999), Radial positive definite functions generated by Euclid's hat",
    ),
    "Hat": (
        "Euclid's hat",
        r"""It is continuous, and its derivative is a positive multiple of $(b^2 - r^2)_+^p$ for
        $b = @diameter$ and $p = @power \ge (d-1)/2$. So up to a constant it is minus a mixture of
        the overlaps of two balls.""",
        "Gneiting (1999), Radial positive definite functions generated by Euclid's hat",
    ),
    "Subinterval": ("a subset", "The one interval lies in the other.", None),
    "Descent": (
        "Matheron's dimension walk",
        r"""It is continuous, and $\psi'(r)/r$ is PSD two dimensions higher. Integrating its
        spectral representation gives the representation of a variogram.""",
        SCHOENBERG_1938,
    ),
    "Geodesic": (
        "the passage from space to the sphere",
        r"""As a function of the angle, less its value at $\pi$ and continued by 0, it is continuous
        and PSD in a space of odd dimension that is at least that of the sphere.""",
        "Gneiting (2013), Strictly and non-strictly positive definite functions on spheres, and "
        "for all odd dimensions Nie and Ma (2019), Isotropic positive definite functions on "
        "spheres generated from those in Euclidean spaces",
    ),
    "Gegenbauer": (
        "Schoenberg's theorem on spheres",
        r"""It is continuous, and differs from $@part$ by a polynomial. Up to the degree of that
        polynomial its Gegenbauer coefficients are computed, and have the right sign. The later
        ones are those of $@part$.""",
        SCHOENBERG_1942,
    ),
    "CosineSeries": (
        "a cosine series",
        """It is a continuous function of the angle, whose cosine coefficients have a closed form.
        Each has the right sign.""",
        SCHOENBERG_1942,
    ),
    "NegativeForm": (
        "a negative form",
        "On @count, ball arithmetic shows a form of the wrong sign.",
        None,
    ),
    "Asymmetry": ("symmetry", "It is not symmetric: two values differ by $@gap$.", None),
    "Origin": (
        "the expansion at 0",
        r"""At the distance $h$, the expansion of @subject has the term $@term$. A PSD function that
        is not constant falls from its value at 0, at least as fast as $h^2$. And its first term
        $c h^\alpha$ that is no even power gives the tail of its spectral density the sign of
        $c/\Gamma(-\alpha/2)$. This term breaks one of these conditions.""",
        BOCHNER,
    ),
    "Knot": (
        "a singularity away from 0",
        r"""At the distance $@distance$ it has a singular term of the order $@order$. If a PSD
        function in $n$ dimensions is smooth at 0 up to the order $\alpha$, its spectral measure
        makes it smooth up to the order $\alpha + (n-1)/2$ elsewhere, and up to $\alpha$ at the far
        pole of a sphere. Here $n = @dimension$, and the expansion at 0 has only even powers below
        the order $\alpha = @smoothness$. So this singularity is too strong.""",
        f"{BOCHNER}, or on a sphere {SCHOENBERG_1942}",
    ),
    "NegativeDensity": (
        "Bochner's theorem",
        "The spectral density of @subject is $$@density$$ which is negative @where.",
        BOCHNER,
    ),
    "NegativeIntegral": (
        "Bochner's theorem",
        r"""If it were PSD, so would be its product with $\exp(-@damping\, r^2)$, and it would be
        nowhere larger than at 0. With that bound, quadrature in ball arithmetic shows that the
        product's spectral density is negative at $w = @frequency$.""",
        BOCHNER,
    ),
    "NegativeDerivative": (
        "Schoenberg's theorem for all dimensions",
        r"""A function that is PSD in every dimension is completely monotone in $r^2$, or on spheres
        a power series in $t$ without a negative coefficient. For @subject, the derivative of order
        @order has the wrong sign.""",
        f"{SCHOENBERG_1938}, or on spheres {SCHOENBERG_1942}",
    ),
    "NegativeCoefficient": (
        "Schoenberg's theorem on spheres",
        "The Gegenbauer coefficient of degree @degree of @subject is negative.",
        SCHOENBERG_1942,
    ),
}

_POLES = (
    "Its poles in $s$ are negative, and it is a sum or a product over them of terms $1/(s + b)$."
)
_PLANE_WAVES = (
    "It is a multiple of the mean of a plane wave over a sphere of at least this dimension."
)
_LOEWNER = "It is the divided difference of an operator monotone function."
_LOEWNER_CITED = "Loewner (1934), Über monotone Matrixfunktionen"

#: Why each basic function is what it is, and the source.
BASICS = {
    "inner product": ("Its forms are squared norms.", None),
    "squared distance": (
        r"For coefficients that sum to 0, its form is $-2 \|\sum_i c_i x_i\|^2$.",
        None,
    ),
    "white noise": ("Its Gram matrix on distinct points is the identity.", None),
    "power": ("Its derivatives alternate in sign.", None),
    "Macdonald": (
        r"It is a multiple of $\int_0^\infty u^{a-1} e^{-u - c^2 s/4u}\,du$.",
        "DLMF 10.32.10",
    ),
    "Mills": (
        r"It is a multiple of $\int_0^\infty e^{-c^2 su}/((1+u)\sqrt{u})\,du$.",
        "DLMF 7.7.1",
    ),
    "sech": (_POLES, None),
    "csch": (_POLES, None),
    "tanh": (_POLES, None),
    "Langevin": (_POLES, None),
    "sinh ratio": ("It is a product of factors $(1 + a^2 bs)/(1 + bs)$ with $b > 0$.", None),
    "cosh ratio": ("It is a product of factors $(1 + a^2 bs)/(1 + bs)$ with $b > 0$.", None),
    "scaled Bessel I": (
        r"It is a multiple of $\int_{-1}^1 (1-u^2)^{a-1/2} e^{-cs(1-u)}\,du$.",
        "DLMF 10.32.2",
    ),
    "identity": ("Its one coefficient is 1.", None),
    "cosh": ("Its Taylor series is known.", None),
    "sinh": ("Its Taylor series is known.", None),
    "Bessel I": ("Its Taylor series is known.", None),
    "cosine": (_PLANE_WAVES, None),
    "sinc": (_PLANE_WAVES, None),
    "sinc of order 5": (_PLANE_WAVES, None),
    "Bessel J": (r"$J_a(r)/r^a$ is PSD in $d \le 2a + 2$ dimensions.", SCHOENBERG_1938),
    "Askey": (
        r"$(1-r)_+^a$ is PSD in $d \le 2a - 1$ dimensions.",
        "Askey (1973), Radial characteristic functions",
    ),
    "secant": ("It is a product of factors $(1 - bz^2)^{-a}$ with $b > 0$.", None),
    "Brownian motion": (r"It is the length that $[0, f(x)]$ and $[0, f(y)]$ share.", None),
    "Loewner power": (_LOEWNER, _LOEWNER_CITED),
    "Loewner inverse": (_LOEWNER, _LOEWNER_CITED),
    "Loewner log": (_LOEWNER, _LOEWNER_CITED),
    "Kwong": (
        r"Up to factors $f(x) f(y)$ it is $\cosh(ah)/\cosh(h)$, where $2h = \log(u/v)$.",
        "Bhatia (2007), Positive Definite Matrices, chapter 5",
    ),
    "gamma": (r"Euler's integral writes it as a mixture of kernels $f(x) f(y)$.", None),
}
